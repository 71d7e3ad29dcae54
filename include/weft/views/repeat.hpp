// views::repeat_rows and views::repeat_cols.
#pragma once

#include <utility>

#include "weft/core/operand.hpp"
#include "weft/detail/dispatch/remap.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft::views {

/// A matrix with `v` as each of its `n` rows.
template <operand V>
auto repeat_rows(V&& v, index n) {
  static_assert(rank_of<V> == 1, "weft: repeat_rows needs a vector; use views::row or views::flatten");
  const auto from = detail::to_input(std::forward<V>(v));
  return detail::remap<2>(from, detail::require_possible("repeat_rows", {n, from.size()}),
                          {.origin{}, .down{}, .across{0, 1}});
}

/// A matrix with `v` as each of its `n` columns.
template <operand V>
auto repeat_cols(V&& v, index n) {
  static_assert(rank_of<V> == 1, "weft: repeat_cols needs a vector; use views::col or views::flatten");
  const auto from = detail::to_input(std::forward<V>(v));
  return detail::remap<2>(from, detail::require_possible("repeat_cols", {from.size(), n}),
                          {.origin{}, .down{0, 1}, .across{}});
}

}  // namespace weft::views

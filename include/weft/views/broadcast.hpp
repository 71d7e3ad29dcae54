// as_row and as_col: a vector as a matrix of one line, which stretches to fit the matrix beside it.
#pragma once

#include <utility>

#include "weft/core/operand.hpp"
#include "weft/detail/dispatch/remap.hpp"

namespace weft {

/// `v` as a 1 x n matrix. Element by element, it stands for as many such rows as the other operands have.
template <operand V>
auto as_row(V&& v) {
  static_assert(rank_of<V> == 1, "weft: as_row needs a vector; use views::row or views::flatten");
  const auto from = detail::to_view(std::forward<V>(v));
  return detail::remap<2>(from, {1, from.size()}, {.origin{}, .down{}, .across{0, 1}}, {.down = true});
}

/// `v` as an n x 1 matrix. Element by element, it stands for as many such columns as the other operands have.
template <operand V>
auto as_col(V&& v) {
  static_assert(rank_of<V> == 1, "weft: as_col needs a vector; use views::col or views::flatten");
  const auto from = detail::to_view(std::forward<V>(v));
  return detail::remap<2>(from, {from.size(), 1}, {.origin{}, .down{0, 1}, .across{}}, {.across = true});
}

}  // namespace weft

// views::diagonal.
#pragma once

#include <utility>

#include "weft/core/operand.hpp"
#include "weft/detail/dispatch/products/selection.hpp"

namespace weft::views {

/// The elements (i, i) of `m`, as a vector. Writable where `m` is.
template <operand M>
auto diagonal(M&& m) {
  static_assert(rank_of<M> == 2, "weft: diagonal needs a matrix; use as_matrix on a vector");
  const auto from = detail::to_view(std::forward<M>(m));
  const index length = detail::min_of(from.rows(), from.cols());
  const auto select = [&](const auto& x) { return detail::selected(x, from.shape(), detail::main_diagonal{length}); };
  return detail::select_or_remap<1>(from, detail::vector_extent(length), {.origin{}, .down{}, .across{1, 1}}, select);
}

}  // namespace weft::views

// views::diagonal.
#pragma once

#include <utility>

#include "weft/core/operand.hpp"
#include "weft/views/remapped.hpp"

namespace weft::views {

/// The elements (i, i) of `m`, as a vector. Writable where `m` is.
template <operand M>
auto diagonal(M&& m) {
  static_assert(rank_of<M> == 2, "weft: diagonal needs a matrix; use as_matrix on a vector");
  const auto from = detail::to_view(std::forward<M>(m));
  return detail::remap<1>(from, detail::vector_extent(detail::min_of(from.rows(), from.cols())),
                          {.origin{}, .down{}, .across{1, 1}});
}

}  // namespace weft::views

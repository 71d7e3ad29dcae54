// views::submatrix, views::row and views::col. Each is writable where its matrix is.
#pragma once

#include <utility>

#include "weft/core/operand.hpp"
#include "weft/detail/dispatch/products/selection.hpp"

namespace weft {
namespace detail {

template <operand M>
auto matrix_to_slice(M&& m) {
  static_assert(rank_of<M> == 2, "weft: submatrix, row and col need a matrix; use as_matrix on a vector");
  return to_view(std::forward<M>(m));
}

}  // namespace detail

namespace views {

/// The `rows` x `cols` block of `m` whose corner is (`row0`, `col0`). Throws shape_error unless it lies within `m`.
template <operand M>
auto submatrix(M&& m, index row0, index col0, index rows, index cols) {
  const auto from = detail::matrix_to_slice(std::forward<M>(m));
  detail::require_inside("submatrix", from.shape(), row0, col0, {rows, cols});
  const detail::area block{row0, col0, {rows, cols}};
  const auto select = [&](const auto& x) { return detail::selected(x, from.shape(), block); };
  return detail::select_or_remap<2>(from, block.shape, block.map(), select);
}

/// Row `i` of `m`, as a vector. Throws shape_error if there is none.
template <operand M>
auto row(M&& m, index i) {
  const auto from = detail::matrix_to_slice(std::forward<M>(m));
  detail::require_inside("row", from.shape(), i, 0, {1, from.cols()});
  const detail::area block{i, 0, {1, from.cols()}};
  const auto select = [&](const auto& x) { return detail::selected(x, from.shape(), block); };
  return detail::select_or_remap<1>(from, block.shape, {.origin{i, 0}, .down{}, .across{0, 1}}, select);
}

/// Column `j` of `m`, as a vector. Throws shape_error if there is none.
template <operand M>
auto col(M&& m, index j) {
  const auto from = detail::matrix_to_slice(std::forward<M>(m));
  detail::require_inside("col", from.shape(), 0, j, {from.rows(), 1});
  const detail::area block{0, j, {from.rows(), 1}};
  const auto select = [&](const auto& x) { return detail::transposed(detail::selected(x, from.shape(), block)); };
  return detail::select_or_remap<1>(from, block.shape.transposed(), {.origin{0, j}, .down{}, .across{1, 0}}, select);
}

}  // namespace views
}  // namespace weft

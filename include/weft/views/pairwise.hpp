// views::pairwise.
#pragma once

#include <utility>

#include "weft/core/metrics.hpp"
#include "weft/views/product.hpp"

namespace weft::views {

/// The matrix whose element (i, j) is row i of `x` against row j of `y`, by a metric or any other semiring.
/// T is as for product(). Throws shape_error unless the rows have one length.
template <class T = void, operand X, operand Y, detail::ring_argument Metric>
auto pairwise(X&& x, Y&& y, const Metric& metric) {
  using namespace detail;
  static_assert(rank_of<X> == 2 && rank_of<Y> == 2,
                "weft: pairwise needs two matrices with a point in each row; use as_matrix on a vector");
  require_shapes(extent_of(x).cols == extent_of(y).cols, "pairwise", {"x", extent_of(x)}, {"y", extent_of(y)},
                 "their rows must have one length");
  const auto left = to_input(std::forward<X>(x));
  const auto right = to_input(std::forward<Y>(y));
  auto access = product_of<T>("pairwise", left.access(), transposed(right.access()),
                              {left.rows(), right.rows(), left.cols()}, metric);
  return view<2, decltype(access)>(access, {left.rows(), right.rows()}, share(left.owner(), right.owner()));
}

}  // namespace weft::views

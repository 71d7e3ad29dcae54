// views::shift.
#pragma once

#include <algorithm>
#include <utility>

#include "weft/core/operand.hpp"
#include "weft/detail/device/access/shifted.hpp"

namespace weft {
namespace detail {

template <class View, class Edge>
auto shifted(const View& from, index down, index across, const Edge& edge) {
  const auto shortened = [](index distance, index side) {
    return std::same_as<Edge, wrap_t> && side > 0 ? distance % side : std::clamp(distance, -side, side);
  };
  const extent shape = from.shape();
  auto beyond = edge_for<typename View::value_type>(edge);
  return view<View::rank, shifted_access<typename View::access_type, decltype(beyond)>>(
      {from.access(), shape, shortened(down, shape.rows), shortened(across, shape.cols), beyond}, shape, from.owner());
}

}  // namespace detail
namespace views {

/// The matrix whose element (i, j) is `m(i + di, j + dj)`. `edge` is weft::wrap, weft::nearest or a value.
template <operand M, class Edge>
auto shift(M&& m, index di, index dj, const Edge& edge) {
  static_assert(rank_of<M> == 2, "weft: a vector is shifted one way; write shift(v, d, edge)");
  return detail::shifted(detail::to_input(std::forward<M>(m)), di, dj, edge);
}

/// The vector whose element i is `v[i + d]`.
template <operand V, class Edge>
auto shift(V&& v, index d, const Edge& edge) {
  static_assert(rank_of<V> == 1, "weft: a matrix is shifted both ways; write shift(m, di, dj, edge)");
  return detail::shifted(detail::to_input(std::forward<V>(v)), 0, d, edge);
}

}  // namespace views
}  // namespace weft

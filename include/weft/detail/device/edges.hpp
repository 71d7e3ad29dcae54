// Reading past the edge of a matrix.
#pragma once

#include "weft/core/edges.hpp"
#include "weft/detail/device/extent.hpp"
#include "weft/detail/device/numbers.hpp"

namespace weft::detail {

template <class T>
struct filled_with {
  T value;
};

/// The edge that a user's argument stands for, beside elements of T.
template <class T, class Edge>
auto edge_for(const Edge& edge) {
  if constexpr (one_of<Edge, wrap_t, nearest_t>) {
    return edge;
  } else {
    return filled_with<T>{convert<T>(edge)};
  }
}

WEFT_HOST_DEVICE WEFT_INLINE bool is_below(index i, index limit) {
  return static_cast<std::uint64_t>(i) < static_cast<std::uint64_t>(limit);
}

/// The place along a side of `n` that stands for `i`. To wrap, `i` must be at most `n` past either end.
template <class Edge>
WEFT_DEVICE WEFT_INLINE index brought_inside(index i, index n) {
  if constexpr (std::same_as<Edge, wrap_t>) {
    return i < 0 ? i + n : (i >= n ? i - n : i);
  } else {
    return min_of(max_of<index>(i, 0), n - 1);
  }
}

/// Element (`row`, `col`) of `x` as a T, where that may lie outside `shape`.
template <class T, class X, class Edge>
WEFT_DEVICE WEFT_INLINE T read_with_edge(const X& x, const extent& shape, const Edge& edge, index row, index col) {
  if constexpr (std::is_empty_v<Edge>) {
    return convert<T>(x(brought_inside<Edge>(row, shape.rows), brought_inside<Edge>(col, shape.cols)));
  } else {
    return is_below(row, shape.rows) && is_below(col, shape.cols) ? convert<T>(x(row, col)) : edge.value;
  }
}

}  // namespace weft::detail

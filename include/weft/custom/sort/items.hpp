// What the merge sort reads, compares and writes for sort and argsort.
#pragma once

#include "weft/detail/device/orders.hpp"

namespace weft::detail {

/// An element with its position in the line.
template <class T, class Position>
struct alignas(max_of(alignof(T), sizeof(T) <= sizeof(Position) ? 2 * sizeof(Position) : sizeof(Position))) placed {
  T value;
  Position position;
};

/// Counts the positions of a line from its end if the order is reversed.
struct line_direction {
  index last;
  bool reversed;

  WEFT_DEVICE WEFT_INLINE index operator()(index position) const { return reversed ? last - position : position; }
};

template <class From>
struct directed_access {
  using value_type = typename From::value_type;

  From from;
  line_direction direction;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index line, index position) const {
    return from(line, direction(position));
  }
};

/// `x` with its lines in the given direction.
template <class X>
directed_access<X> directed(const X& x, line_direction direction) {
  return {x, direction};
}

template <class T>
strided<T> directed(const strided<T>& x, line_direction direction) {
  if (!direction.reversed) return x;
  return {x.data + direction.last * x.col_stride, x.row_stride, -x.col_stride};
}

template <class From, class Position>
struct placed_source {
  using value_type = placed<typename From::value_type, Position>;

  From from;
  line_direction direction;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index line, index position) const {
    return {from(line, direction(position)), static_cast<Position>(direction(position))};
  }
};

template <class T>
struct placed_sink {
  strided<T> values;
  strided<index> positions;
  index keep;
  line_direction direction;

  template <class Position>
  WEFT_DEVICE WEFT_INLINE void operator()(index line, index rank, const placed<T, Position>& item) const {
    const index at = direction(rank);
    if (at >= keep) return;
    positions(line, at) = item.position;
    if (values.data != nullptr) values(line, at) = item.value;
  }
};

template <class Less>
struct by_element {
  static constexpr bool on_numbers = std::same_as<Less, ascending>;

  Less less;

  template <class T>
  WEFT_DEVICE WEFT_INLINE bool operator()(const T& a, const T& b) const {
    return static_cast<bool>(less(a, b));
  }

  template <class T, class Position>
  WEFT_DEVICE WEFT_INLINE bool operator()(const placed<T, Position>& a, const placed<T, Position>& b) const {
    return static_cast<bool>(less(a.value, b.value));
  }
};

}  // namespace weft::detail

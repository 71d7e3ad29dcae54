// sort and argsort as a merge sort. A reversed order is the same sort of the line read backwards and written
// backwards, which keeps it stable and costs the comparisons nothing.
#pragma once

#include <cstdint>

#include "weft/detail/device/orders.hpp"
#include "weft/custom/sort/merge_sort.hpp"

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

template <class From, class Less>
void sort_by_merging(const call& owner, const sort_job<From, Less>& job) {
  const line_direction direction{job.shape.cols - 1, job.order.reversed};
  merge_sort(owner, directed(job.from, direction), job.shape, by_element<Less>{job.order.less},
             directed(job.to, direction), {runs_down(job.from, job.shape), runs_down(job.to, job.shape)});
}

template <class From, class Less>
void run_custom(call& owner, const sort_job<From, Less>& job) {
  owner.took("merge sort");
  sort_by_merging(owner, job);
}

/// Does a rank_job by sorting whole lines.
template <class From, class Less>
void rank_by_sorting(const call& owner, const rank_job<From, Less>& job) {
  using value = typename From::value_type;
  const line_direction direction{job.shape.cols - 1, job.order.reversed};
  const auto sort = [&]<class Position>(Position /*type*/) {
    merge_sort(owner, placed_source<From, Position>{job.from, direction}, job.shape, by_element<Less>{job.order.less},
               placed_sink<value>{job.values, job.positions, job.keep, direction},
               {runs_down(job.from, job.shape), runs_down(job.positions, {job.shape.rows, job.keep})});
  };
  // Narrow positions halve the items. The `cpu` back end gives them up early, so that its tests reach both kinds.
  constexpr index narrow_limit = on_gpu ? index{1} << 32 : 512;
  if constexpr (sizeof(value) <= 4) {
    if (job.shape.cols <= narrow_limit) return sort(std::uint32_t{});
  }
  sort(index{});
}

}  // namespace weft::detail

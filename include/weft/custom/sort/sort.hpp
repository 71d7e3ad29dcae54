// sort and argsort as a merge sort. A reversed order is the same sort of the line read backwards and written
// backwards, which keeps it stable and costs the comparisons nothing.
#pragma once

#include <cstdint>

#include "weft/custom/sort/items.hpp"
#include "weft/custom/sort/merge_sort.hpp"
#include "weft/detail/device/orders.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class From, class Less>
void sort_by_merging(const call& caller, const sort_job<From, Less>& job) {
  const line_direction direction{job.shape.cols - 1, job.order.reversed};
  merge_sort(caller, directed(job.from, direction), job.shape, by_element<Less>{job.order.less},
             directed(job.to, direction), {runs_down(job.from, job.shape), runs_down(job.to, job.shape)});
}

template <class From, class Less>
void run_custom(call& caller, const sort_job<From, Less>& job) {
  caller.took("merge sort");
  sort_by_merging(caller, job);
}

/// Does a rank_job by sorting whole lines.
template <class From, class Less>
void rank_by_sorting(const call& caller, const rank_job<From, Less>& job) {
  using value = typename From::value_type;
  const line_direction direction{job.shape.cols - 1, job.order.reversed};
  const auto sort = [&]<class Position>(Position /*type*/) {
    merge_sort(caller, placed_source<From, Position>{job.from, direction}, job.shape, by_element<Less>{job.order.less},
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

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

// What `custom` picks for lower_bound.
#pragma once

#include "weft/custom/search/lower_bound.hpp"
#include "weft/detail/device/access/remapped.hpp"
#include "weft/detail/dispatch/copy_elements.hpp"
#include "weft/detail/dispatch/for_each_element.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

/// Many searches of a vector that is larger than the cache start in a copy of one element from each cache line.
template <class Sorted, class Values, class Less>
void run_custom(call& caller, const lower_bound_job<Sorted, Values, Less>& job) {
  using sample = typename Sorted::value_type;
  constexpr int step = max_of(2, 128 >> bits_for(sizeof(sample)));
  constexpr index cached_bytes = on_gpu ? 32 << 20 : 2048;
  const extent coarse = vector_extent(job.length / step);
  if (job.length * index{sizeof(sample)} <= cached_bytes || job.shape.size() < coarse.cols)
    return search_from_samples(caller, job);

  const scratch<sample> memory(caller, coarse.cols);
  const strided<sample> copied{memory.data(), 0, 1};
  const affine_map lasts{.origin{0, step - 1}, .down{}, .across{0, step}};
  copy_elements<choice::custom>(caller, remapped(job.sorted, vector_extent(job.length), coarse, lasts), copied, coarse);
  search_from_samples(caller, lower_bound_job<strided<const sample>, Values, Less>{
                                  read_only(copied), coarse.cols, job.from, job.to, job.shape, job.less});
  for_each_element(caller, job.shape.size(), refine_bound<lower_bound_job<Sorted, Values, Less>>{job, step});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

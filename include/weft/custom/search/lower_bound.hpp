// Plans the searches of a sorted vector.
#pragma once

#include "weft/custom/search/lower_bound_kernel.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class Sorted, class Values, class Less>
void search_from_samples(call& caller, const lower_bound_job<Sorted, Values, Less>& job) {
  using kernel = lower_bound_kernel<Sorted, Values, Less>;
  constexpr index round = kernel::threads * kernel::together;
  const index count = job.shape.size();
  const index section = std::clamp<index>(count / (8 * multiprocessors() * round), 1, 64) * round;
  // A sample costs as much as one step of one search.
  const int levels = std::min({kernel::most_levels, bits_for(job.length + 1), bits_for(min_of(section, count))});
  caller.took("search kernel");
  launch(caller, blocks<kernel::threads>(ceil_div(count, section)),
         kernel{job, levels, ceil_div(job.length + 1, index{1} << levels), static_cast<int>(section)});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

// Plans the counting of bins.
#pragma once

#include "weft/custom/lines/plan.hpp"
#include "weft/custom/search/count_kernel.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class Bins>
void run_custom(call& caller, const count_job<Bins>& job) {
  using kernel = count_kernel<Bins>;
  // Shorter sections even out the load, but each block has its counters to clear and add.
  const int section = sweep_length({1, job.length}, job.count <= 1024 ? 48 : 6);
  caller.took("counting kernel");
  launch(caller, blocks<kernel::threads>(ceil_div(job.length, section)), kernel{job, section});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

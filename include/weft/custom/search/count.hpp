// Plans the counting of bins.
#pragma once

#include "weft/custom/lines/plan.hpp"
#include "weft/custom/search/count_kernel.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class Bins>
void run_custom(call& caller, const count_job<Bins>& job) {
  // Shorter sections even out the load, but each block has its counters to clear and add.
  const int section = sweep_length({1, job.length}, job.count <= 1024 ? 48 : 6);
  caller.took("counting kernel");
  const auto count_by = [&]<class Kernel>(const Kernel& kernel) {
    launch(caller, blocks<Kernel::threads>(ceil_div(job.length, section)), kernel);
  };
  if (job.count <= own_bins) return count_by(count_kernel<0, Bins>{job, section});
  count_by(count_kernel<(on_gpu ? 4096 : 8), Bins>{job, section});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

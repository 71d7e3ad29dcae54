// Plans a softmax: one kernel for lines that fit a tile, and two passes for longer ones.
#pragma once

#include "weft/custom/copy/copy.hpp"
#include "weft/custom/lines/reduce.hpp"
#include "weft/custom/lines/softmax_kernel.hpp"
#include "weft/detail/dispatch/softmax_passes.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {

/// 64 KiB, so that three blocks share a multiprocessor: a row of 16,384 floats, or 16 columns of 1,024.
template <class Real>
using large_size = staged_size<Real, on_gpu ? 512 : 128, staged_each<Real>>;

inline namespace WEFT_PER_COMPILER {

/// Runs the kernel if whole lines fit a tile whose rows are at least `least` wide.
template <class Size, class From, class Real, class Out>
bool try_softmax(call& caller, const softmax_job<From, Real, Out>& job, across_bytes least) {
  const bool across = runs_down(job.from, job.shape);
  const line_plan plan = plan_lines(tile_size_of<Size>, job.shape, across, Size::bits, least);
  if (plan.tiles_per_line() > 1) return false;
  caller.took("softmax kernel");
  launch(caller, plan.blocks_of<Size::threads>(),
         softmax_kernel<From, Out, Size>{oriented(job.from, across), oriented(job.to, across), plan});
  return true;
}

template <class From, class Real, class Out>
void run_custom(call& caller, const softmax_job<From, Real, Out>& job) {
  if constexpr (!subtracts_as_integer<typename From::value_type, Real>) {  // The kernel converts as it reads.
    if (try_softmax<usual_size<Real>>(caller, job, {on_gpu ? 128 : 32})) return;
    if (try_softmax<large_size<Real>>(caller, job, {32})) return;
  }
  softmax_in_two_passes(caller, job, [&](const auto& pass) { run_custom(caller, pass); });
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

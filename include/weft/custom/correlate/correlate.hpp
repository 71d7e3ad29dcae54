// Plans a correlation.
#pragma once

#include "weft/custom/correlate/correlate_kernel.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class From, class Weights, class Sum, class Out, class Edge>
void run_custom(call& caller, const correlate_job<From, Weights, Sum, Out, Edge>& job) {
  using kernel = correlate_kernel<correlate_job<From, Weights, Sum, Out, Edge>>;
  const bool folded = job.shape.rows == 1 && job.reach.rows == 1;
  caller.took("correlation kernel");
  launch(caller,
         blocks<kernel::threads>(ceil_div(job.shape.rows, kernel::height),
                                 ceil_div(job.shape.cols, kernel::width * (folded ? kernel::height : 1))),
         kernel{job, folded});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

// Softmax as two other jobs, for lines that are not held on chip.
#pragma once

#include "weft/detail/device/folds/softmax.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/views/transform.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

/// Gives `run` a fold that finds each line's scale, and then a copy that applies it.
template <class From, class Real, class Out, class Run>
void softmax_in_two_passes(const call& caller, const softmax_job<From, Real, Out>& job, const Run& run) {
  using held = top_t<typename From::value_type, Real>;
  const scratch<held> tops(caller, job.shape.rows);
  const scratch<Real> factors(caller, job.shape.rows);
  using find = fold_job<From, softmax_fold<Real, held>, store_scale<Real, held>>;
  run(find{job.from, job.shape, false, {}, {tops.data(), factors.data()}});

  using per_line = strided<const Real>;
  using scaled = mapped_access<scaled_exponential<Real>, From, strided<const held>, per_line>;
  const scaled results{list_of(job.from, strided<const held>{tops.data(), 1, 0}, per_line{factors.data(), 1, 0}), {}};
  run(copy_job<scaled, strided<Out>>{results, job.to, job.shape});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

// quantile under `library`: each line is sorted.
#pragma once

#include "weft/detail/device/quantiles.hpp"
#include "weft/library/radix_sort.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class From, class Real>
void run_library(call& caller, const quantile_job<From, Real>& job) {
  using value = typename From::value_type;
  const scratch<value> memory(caller, job.shape.size());
  const strided<value> sorted{memory.data(), job.shape.cols, 1};
  rank_by_radix(caller, sort_job<From, ascending>{job.from, sorted, job.shape, {{}, false}});
  for_each_element(caller, job.shape.rows, pick_quantile<value, Real>{job.with(read_only(sorted), 0, job.shape)});
}

template <class From, class Real>
void run_without_thrust(call& caller, const quantile_job<From, Real>& job) {
  run_library(caller, job);
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

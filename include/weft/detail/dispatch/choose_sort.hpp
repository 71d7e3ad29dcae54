// What `automatic` picks for sort, argsort and top_k.
#pragma once

#include "weft/custom/fused/readers.hpp"
#include "weft/custom/sort/top_k.hpp"
#include "weft/detail/dispatch/run.hpp"
#include "weft/library/radix_sort.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/library/sort.hpp"
#endif
#ifdef WEFT_BACKEND_CPU
#include "weft/host/rank.hpp"
#endif

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class Job>
  requires suits_radix<decltype(Job::from), decltype(Job::order.less)>
void run_without_thrust(call& caller, const Job& job) {
  rank_by_radix(caller, job);
}

#ifdef WEFT_BACKEND_CUDA  // The other back end has run_on_host().
/// A merge sort goes through memory once more each time the lines double, and a radix sort a fixed number of times.
template <class From, class Less>
void run_automatic(call& caller, const sort_job<From, Less>& job) {
  if constexpr (suits_radix<From, Less>) {
    if (job.shape.cols >= long_radix_line) return rank_by_radix(caller, job);
  }
  run_custom(caller, job);
}

template <class From, class Less>
void run_automatic(call& caller, const rank_job<From, Less>& job) {
  if constexpr (suits_radix<From, Less>) {
    const bool sorts_all = chunk_bits_for<typename From::value_type>(job.shape, job.keep) == 0;
    if (sorts_all && job.shape.cols >= long_radix_line) return rank_by_radix(caller, job);
  }
  run_custom(caller, job);
}
#endif

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

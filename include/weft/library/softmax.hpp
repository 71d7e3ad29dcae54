// Softmax as a reduction and a thrust::for_each.
#pragma once

#include "weft/detail/dispatch/softmax_passes.hpp"
#include "weft/library/copy.hpp"
#include "weft/library/reduce.hpp"

namespace weft::detail {

template <class From, class Real, class Out>
void run_library(call& caller, const softmax_job<From, Real, Out>& job) {
  softmax_in_two_passes(caller, job, [&](const auto& pass) { run_library(caller, pass); });
}

}  // namespace weft::detail

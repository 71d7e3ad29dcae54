// Softmax as a reduction and a thrust::for_each.
#pragma once

#include "weft/library/copy.hpp"
#include "weft/library/reduce.hpp"
#include "weft/detail/dispatch/softmax_passes.hpp"

namespace weft::detail {

template <class From, class Real, class Out>
void run_library(call& owner, const softmax_job<From, Real, Out>& job) {
  softmax_in_two_passes(owner, job, [&](const auto& pass) { run_library(owner, pass); });
}

}  // namespace weft::detail

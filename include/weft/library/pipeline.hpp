// Runs Thrust on a call's stream.
#pragma once

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system_error.h>

#include <cstddef>

#include "weft/core/errors.hpp"
#include "weft/detail/runtime/call.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <thrust/system/cuda/execution_policy.h>

#include "weft/detail/runtime/cuda_check.hpp"
#else
#include <thrust/system/omp/execution_policy.h>

#include "weft/detail/runtime/first_exception.hpp"
#endif

namespace weft::detail {

/// Calls `f(n)` on the device for each n below `count`, without waiting.
template <class F>
void for_each_index(const call& caller, index count, const F& f) {
  const thrust::counting_iterator<index> first(0);
#ifdef WEFT_BACKEND_CUDA
  static_cast<void>(cudaGetLastError());  // Thrust and CUB would take an error that the user has handled for their own.
  try {
    thrust::for_each_n(thrust::cuda::par_nosync.on(or_legacy(caller.stream())), first, count, f);
  } catch (const thrust::system_error& failure) {
    throw_cuda_error(static_cast<cudaError_t>(failure.code().value()), caller.name());
  }
#else
  static_cast<void>(caller);
  first_exception failure;
  thrust::for_each_n(thrust::omp::par, first, count, [&](index n) { failure.attempt([&] { f(n); }); });
  failure.rethrow();
#endif
}

#ifdef WEFT_BACKEND_CUDA
/// Calls a CUB algorithm twice, as `run(workspace, bytes)`: to learn how much memory it needs, and with that memory.
template <class Run>
void with_workspace(const call& caller, const Run& run) {
  static_cast<void>(cudaGetLastError());
  std::size_t bytes = 0;
  check(run(nullptr, bytes), caller.name());
  const scratch<std::byte> workspace(caller, static_cast<index>(max_of<std::size_t>(bytes, 1)));
  check(run(workspace.data(), bytes), caller.name());
}
#endif

}  // namespace weft::detail

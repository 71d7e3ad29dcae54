// Device functors as the iterators that CUB takes.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "weft/core/config.hpp"

namespace weft::detail {

/// Thrust compiles an iterator for the host too, where a functor for the device alone would be an error.
template <class Result, class F>
struct kernel_only {
  F f;

  template <class... Args>
  WEFT_HOST_DEVICE Result operator()([[maybe_unused]] const Args&... args) const {
#if defined(__CUDA_ARCH__) || defined(WEFT_BACKEND_CPU)
    return f(args...);
#else
    __builtin_trap();
#endif
  }
};

/// Element n is `f(n)`.
template <class T, class F>
auto reading(const F& f) {
  return thrust::make_transform_iterator(thrust::counting_iterator<index>(0), kernel_only<T, F>{f});
}

/// Writing x to element n calls `f(n, x)`.
template <class F>
auto writing(const F& f) {
  return thrust::make_tabulate_output_iterator(kernel_only<void, F>{f});
}

}  // namespace weft::detail

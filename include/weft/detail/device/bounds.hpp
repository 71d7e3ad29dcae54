// The index check of checked builds, for code that runs inside a kernel.
#pragma once

#include "weft/core/config.hpp"

namespace weft::detail {

[[noreturn]] void throw_out_of_range(const char* what, index at, index size);

/// Reports the index and the extent if `at` is outside [0, size): the `cpu` back end throws value_error, and a GPU
/// prints the same words and stops the kernel.
WEFT_HOST_DEVICE WEFT_INLINE void require_index(const char* what, index at, index size) {
  if (at >= 0 && at < size) return;
#ifdef __CUDA_ARCH__
  printf("%s: index %lld is outside the extent %lld\n", what, static_cast<long long>(at), static_cast<long long>(size));
  __trap();
#else
  throw_out_of_range(what, at, size);
#endif
}

}  // namespace weft::detail

#if WEFT_CHECKED
#define WEFT_CHECK_INDEX(what, at, size) ::weft::detail::require_index(what, at, size)
#else
#define WEFT_CHECK_INDEX(what, at, size) static_cast<void>(0)
#endif

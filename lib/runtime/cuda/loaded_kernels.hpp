// The kernels that this process has compiled at run time, or read from the disk.
#pragma once

#include <cuda.h>

#include "weft/detail/runtime/kernel_handle.hpp"

namespace weft::detail {

struct loaded_kernel {
  CUfunction function;  ///< For the current context.
  const char* news;     ///< Where it came from, or null if the process had it already.
};

/// Threads that ask for one kernel wait for the first. Those that ask for others do not.
loaded_kernel load_kernel(const kernel_description& description, const char* call);

}  // namespace weft::detail

// Turns CUDA's status codes into device_error. Only the `cuda` back end includes this.
#pragma once

#include <cuda_runtime_api.h>

#include "weft/detail/device/std.hpp"

namespace weft::detail {

/// Throws device_error, after clearing the error so that the next call can work.
[[noreturn]] void throw_cuda_error(cudaError_t status, const char* call);

inline void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) throw_cuda_error(status, call);
}

/// `stream`, by a name that means the same whether or not this file is compiled for per-thread default streams.
inline cudaStream_t or_legacy(cudaStream_t stream) { return stream != nullptr ? stream : cudaStreamLegacy; }

}  // namespace weft::detail

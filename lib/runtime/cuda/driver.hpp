// The driver's own functions. They are asked for at run time, so that programs link and start with no driver.
#pragma once

#include <cuda.h>

#include <string>

#include "weft/core/errors.hpp"
#include "weft/detail/runtime/cuda_check.hpp"

namespace weft::detail {

template <class Function>
Function* driver_function(const char* name, const char* call) {
  void* entry = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &entry, 12000, cudaEnableLegacyStream), call);
  if (entry == nullptr) throw device_error(std::string(call) + ": the driver has no " + name);
  return reinterpret_cast<Function*>(entry);
}

/// The runtime numbers its errors as the driver does.
inline void check(CUresult status, const char* call) { check(static_cast<cudaError_t>(status), call); }

}  // namespace weft::detail

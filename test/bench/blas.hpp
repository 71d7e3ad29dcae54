// The handle for the peers that cuBLAS provides.
#pragma once

#include <cublas_v2.h>

namespace bench {

inline cublasHandle_t blas_handle() {
  static cublasHandle_t handle = [] {
    cublasHandle_t made = nullptr;
    cublasCreate(&made);
    return made;
  }();
  return handle;
}

}  // namespace bench

// What tensors.py calls through ctypes. Each function returns null if Weft threw, and last_error() says what.
#if __has_include(<dlpack/dlpack.h>) || __has_include(<ATen/dlpack.h>)
#include <cstdint>
#include <cuda/std/complex>
#include <exception>
#include <string>
#include <string_view>

#include "weft/algorithms/copy.hpp"
#include "weft/interop/dlpack.hpp"
#include "weft/views/transpose.hpp"

namespace {

std::string error;

/// Returns `work.operator()<T>()` for the T that NumPy calls `type`.
template <class Work>
void* with_type(std::string_view type, const Work& work) try {
  if (type == "bool") return work.template operator()<bool>();
  if (type == "uint8") return work.template operator()<std::uint8_t>();
  if (type == "int64") return work.template operator()<std::int64_t>();
  if (type == "float16") return work.template operator()<__half>();
  if (type == "bfloat16") return work.template operator()<__nv_bfloat16>();
  if (type == "complex64") return work.template operator()<cuda::std::complex<float>>();
  return work.template operator()<float>();
} catch (const std::exception& failure) {
  error = failure.what();
  return nullptr;
}

}  // namespace

extern "C" {

bool has_device() { return weft::device_available(); }
const char* last_error() { return error.c_str(); }

/// The transpose of a tensor, in its own memory.
void* transposed(DLManagedTensor* tensor, const char* type) {
  return with_type(type,
                   [&]<class T>() { return weft::to_dlpack(weft::views::transpose(weft::from_dlpack<T>(tensor))); });
}

/// The elements of a tensor, in a matrix of Weft's.
void* copied(DLManagedTensor* tensor, const char* type) {
  return with_type(type, [&]<class T>() { return weft::to_dlpack(weft::matrix<T>(weft::from_dlpack<T>(tensor))); });
}

#ifdef DLPACK_MAJOR_VERSION
void* copied_versioned(DLManagedTensorVersioned* tensor, const char* type) {
  return with_type(
      type, [&]<class T>() { return weft::to_dlpack_versioned(weft::matrix<T>(weft::from_dlpack<const T>(tensor))); });
}
#endif
}
#endif

// DLPack tensors to and from Weft's views, with no copy. Any release of dlpack.h from 0.6 will do.
#pragma once

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#elif __has_include(<ATen/dlpack.h>)
#include <ATen/dlpack.h>
#else
#error "weft: add the folder that holds dlpack/dlpack.h, or PyTorch's ATen/dlpack.h, to the include path"
#endif

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "weft/containers/borrowed.hpp"
#include "weft/containers/files.hpp"
#include "weft/core/device.hpp"
#include "weft/detail/runtime/call.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "weft/detail/runtime/cuda_check.hpp"
#endif

namespace weft {
namespace detail {

inline constexpr std::uint8_t dlpack_bool = 6;  // kDLBool, which dlpack.h has only from 0.8.

template <class T>
constexpr DLDataType dlpack_type_of() {
  static_assert(file_element<T>, "weft: DLPack holds bool, integers, half, bfloat16, float, double and complex only");
  const auto with = [](int code) { return DLDataType{static_cast<std::uint8_t>(code), 8 * sizeof(T), 1}; };
  switch (number_type_of<T>().kind) {
    case number_kind::boolean: return with(dlpack_bool);
    case number_kind::signed_integer: return with(kDLInt);
    case number_kind::unsigned_integer: return with(kDLUInt);
    case number_kind::bfloat: return with(kDLBfloat);
    case number_kind::complex: return with(kDLComplex);
    case number_kind::floating: break;
  }
  return with(kDLFloat);
}

/// A name such as "float32", which no other type has.
inline std::string dlpack_name(DLDataType type) {
  constexpr const char* kinds[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  std::string name = type.code <= dlpack_bool ? kinds[type.code] : "type " + std::to_string(type.code) + " of width ";
  name += std::to_string(type.bits);
  // Here `+` would draw a false warning from g++ 12.
  if (type.lanes != 1) name.append("x").append(std::to_string(type.lanes));
  return name;
}

inline void require_dlpack_device(DLDevice device) {
  const DLDeviceType type = device.device_type;
  if (type == kDLCUDAHost || type == kDLCUDAManaged || type == (on_gpu ? kDLCUDA : kDLCPU)) return;
  if (type == kDLCPU) throw value_error("from_dlpack: the tensor is in host memory; copy it with to_device");
  throw value_error("from_dlpack: the tensor is on DLPack's device type " + std::to_string(type) +
                    ", which this back end cannot read");
}

inline DLDevice dlpack_device_of([[maybe_unused]] const void* memory) {
#ifdef WEFT_BACKEND_CUDA
  cudaPointerAttributes attributes{};
  check(memory == nullptr ? cudaGetDevice(&attributes.device) : cudaPointerGetAttributes(&attributes, memory),
        "to_dlpack");
  return attributes.type == cudaMemoryTypeHost ? DLDevice{kDLCUDAHost, 0} : DLDevice{kDLCUDA, attributes.device};
#else
  return {kDLCPU, 0};
#endif
}

/// CuPy divides a negative stride in bytes by the element's size as unsigned numbers. No true stride is so large.
template <class T>
index signed_stride(std::int64_t stride) {
  const auto elements = static_cast<std::uint64_t>(stride);
  if (elements > largest<std::uint64_t> / sizeof(T)) return stride;
  return static_cast<index>(elements * sizeof(T)) / static_cast<index>(sizeof(T));
}

template <class T, int Rank>
view<Rank, strided<T>> view_of_tensor(const DLTensor& tensor, keeper owner) {
  static_assert(Rank == 1 || Rank == 2, "weft: the rank must be 1, for a vector, or 2, for a matrix");
  const named_range range("from_dlpack");
  const std::string wanted = dlpack_name(dlpack_type_of<std::remove_const_t<T>>());
  if (dlpack_name(tensor.dtype) != wanted) {
    throw value_error("from_dlpack: the tensor holds " + dlpack_name(tensor.dtype) + ", and not " + wanted);
  }
  if (tensor.ndim != Rank) {
    throw shape_error("from_dlpack: the tensor has rank " + std::to_string(tensor.ndim) + ", and not " +
                      std::to_string(Rank) + "; from_dlpack<T, 1> takes vectors, and from_dlpack<T, 2> matrices");
  }
  if (tensor.shape == nullptr) throw value_error("from_dlpack: the tensor's shape is null");
  require_dlpack_device(tensor.device);
  const extent shape{Rank == 2 ? tensor.shape[0] : 1, tensor.shape[Rank - 1], Rank};
  // A stride that is never stepped along may hold anything.
  const auto stride = [&](int side, index if_dense) {
    return tensor.strides == nullptr || tensor.shape[side] <= 1 ? if_dense : signed_stride<T>(tensor.strides[side]);
  };
  const index row_stride = Rank == 1 ? 0 : stride(0, shape.cols);
  const index col_stride = stride(Rank - 1, 1);
  void* const first = tensor.data == nullptr ? nullptr : static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
  return {borrow("from_dlpack", static_cast<T*>(first), shape, row_stride, col_stride), shape, std::move(owner)};
}

/// The producer may reuse the memory as soon as its deleter is called, so Weft's work must be done by then.
template <class Managed>
keeper adopt_tensor(Managed* tensor) {
  if (tensor == nullptr) throw value_error("from_dlpack: the tensor is null");
  const auto release = [work = queued_work_of_device()](Managed* adopted) {
    work.finish();
    if (adopted->deleter != nullptr) adopted->deleter(adopted);
  };
  return {tensor, release};
}

template <class Managed>
struct exported_tensor {
  Managed managed{};
  std::int64_t shape[2] = {};
  std::int64_t strides[2] = {};
  keeper owner;
};

template <class Managed, int Rank, class Access>
Managed* export_tensor(const view<Rank, Access>& from) {
  require_memory<Access>();
  const named_range range("to_dlpack");
  synchronize();
  auto made = std::make_unique<exported_tensor<Managed>>(exported_tensor<Managed>{
      {}, {from.shape().rows, from.shape().cols}, {from.access().row_stride, from.access().col_stride}, from.owner()});
  DLTensor& tensor = made->managed.dl_tensor;
  tensor.data = from.size() == 0 ? nullptr : const_cast<typename Access::value_type*>(from.data());
  tensor.device = dlpack_device_of(tensor.data);
  tensor.ndim = Rank;
  tensor.dtype = dlpack_type_of<typename Access::value_type>();
  tensor.shape = made->shape + (2 - Rank);
  tensor.strides = made->strides + (2 - Rank);
  made->managed.manager_ctx = made.get();
  made->managed.deleter = [](Managed* self) { delete static_cast<exported_tensor<Managed>*>(self->manager_ctx); };
  return &made.release()->managed;
}

}  // namespace detail

/// Borrows a tensor as a matrix, or if Rank is 1 as a vector. Throws shape_error if it has another rank, and
/// value_error if it holds another type than T or the device cannot reach it.
template <class T, int Rank = 2>
[[nodiscard]] auto from_dlpack(const DLTensor& tensor) {
  return detail::view_of_tensor<T, Rank>(tensor, {});
}

/// The same, but takes ownership, even if it throws. When the last view of the tensor goes, that waits for the work
/// that Weft has queued and calls the tensor's deleter.
template <class T, int Rank = 2>
[[nodiscard]] auto from_dlpack(DLManagedTensor* tensor) {
  auto owner = detail::adopt_tensor(tensor);
  return detail::view_of_tensor<T, Rank>(tensor->dl_tensor, std::move(owner));
}

/// A tensor that shares the memory of `x`, and keeps its container alive until the consumer calls its deleter. Waits
/// for the work that Weft has queued, so that any stream may read it.
template <operand X>
[[nodiscard]] DLManagedTensor* to_dlpack(X&& x) {
  const auto from = detail::to_view(std::forward<X>(x));
  auto* const tensor = detail::export_tensor<DLManagedTensor>(from);
  static_assert(detail::writable_access<typename decltype(from)::access_type>,
                "weft: a DLManagedTensor cannot be read-only; pass a container that is not const, or use "
                "to_dlpack_versioned");
  return tensor;
}

#ifdef DLPACK_MAJOR_VERSION

/// from_dlpack() for DLPack 1. Also throws value_error if the tensor is read-only and T is not const.
template <class T, int Rank = 2>
[[nodiscard]] auto from_dlpack(DLManagedTensorVersioned* tensor) {
  auto owner = detail::adopt_tensor(tensor);
  if (tensor->version.major != DLPACK_MAJOR_VERSION) {
    throw value_error("from_dlpack: the tensor is of DLPack " + std::to_string(tensor->version.major) +
                      ", but dlpack.h is of " + std::to_string(DLPACK_MAJOR_VERSION));
  }
  if (!std::is_const_v<T> && (tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    throw value_error("from_dlpack: the tensor is read-only; use from_dlpack<const T>");
  }
  return detail::view_of_tensor<T, Rank>(tensor->dl_tensor, std::move(owner));
}

/// to_dlpack() for DLPack 1, which can mark a tensor read-only.
template <operand X>
[[nodiscard]] DLManagedTensorVersioned* to_dlpack_versioned(X&& x) {
  const auto from = detail::to_view(std::forward<X>(x));
  auto* const tensor = detail::export_tensor<DLManagedTensorVersioned>(from);
  tensor->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  tensor->flags = detail::writable_access<typename decltype(from)::access_type> ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY;
  return tensor;
}

#endif

}  // namespace weft

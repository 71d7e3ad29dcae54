// The index type, and the macros that let one source build with either back end and either compiler.
#pragma once

#include "weft/detail/device/std.hpp"

#if defined(WEFT_BACKEND_CUDA) == defined(WEFT_BACKEND_CPU)
#error "Link the CMake target weft::weft, which defines either WEFT_BACKEND_CUDA or WEFT_BACKEND_CPU."
#endif

#ifdef __CUDACC__
#define WEFT_HOST_DEVICE __host__ __device__
#ifdef __NVCC__
// Whatever calls a user's functor is device-only, which makes a host-only functor an error and not a warning.
#define WEFT_DEVICE __device__
#else
#define WEFT_DEVICE WEFT_HOST_DEVICE  // Clang hides device-only functions from type traits, and has that error anyway.
#endif
#define WEFT_INLINE __forceinline__
// Templates whose bodies depend on the compiler live in this inline namespace, or the linker would mix the two.
#define WEFT_PER_COMPILER with_nvcc
#else
#define WEFT_HOST_DEVICE
#define WEFT_DEVICE
#define WEFT_INLINE inline
#define WEFT_PER_COMPILER with_cxx
#endif

#ifdef __CUDA_ARCH__
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_ROLLED _Pragma("unroll 1")
#else
#define WEFT_UNROLL
#define WEFT_ROLLED
#endif

// 0 in a plain C++ file of a `cuda` build. It has no Thrust algorithms, and its kernels are compiled at first use.
#if defined(__CUDACC__) || defined(WEFT_BACKEND_CPU)
#define WEFT_COMPILES_KERNELS 1
#else
#define WEFT_COMPILES_KERNELS 0
#endif

// A checked build tests the indices that users' kernels give to tiles, slots and borrowed views.
#ifndef WEFT_CHECKED
#ifdef NDEBUG
#define WEFT_CHECKED 0
#else
#define WEFT_CHECKED 1
#endif
#endif

struct CUstream_st;  // NOLINT(readability-identifier-naming)

namespace weft {

using index = std::int64_t;

/// The same type as cudaStream_t. The `cpu` back end ignores streams.
using stream_t = CUstream_st*;

namespace detail {

#ifdef WEFT_BACKEND_CUDA
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

/// False, but only once a template is instantiated.
template <class...>
inline constexpr bool never = false;

template <class T>
WEFT_HOST_DEVICE constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WEFT_HOST_DEVICE constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

WEFT_HOST_DEVICE constexpr index ceil_div(index n, index divisor) { return (n + divisor - 1) / divisor; }

}  // namespace detail
}  // namespace weft

// Products through cuBLAS, which only lib/cublas includes.
#pragma once

#include <cstdint>
#include <type_traits>

#include "weft/core/numbers.hpp"
#include "weft/core/semirings.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft::detail {

enum class blas_type { none, int8, int32, half, bfloat16, real32, real64, complex32, complex64 };

template <class T>
constexpr blas_type blas_type_of() {
  if constexpr (complex_like<T>) {
    using part = typename T::value_type;
    return std::same_as<part, float> ? blas_type::complex32
                                     : (std::same_as<part, double> ? blas_type::complex64 : blas_type::none);
  }
  if (std::same_as<T, std::int8_t>) return blas_type::int8;
  if (std::same_as<T, std::int32_t>) return blas_type::int32;
  if (std::same_as<T, __half>) return blas_type::half;
  if (std::same_as<T, __nv_bfloat16>) return blas_type::bfloat16;
  if (std::same_as<T, float>) return blas_type::real32;
  if (std::same_as<T, double>) return blas_type::real64;
  return blas_type::none;
}

struct blas_operand {
  const void* data;
  index row_stride;
  index col_stride;
  index block_stride = 0;
  index call_stride = 0;
};

struct blas_product {
  blas_type input;
  blas_type output;
  blas_operand a;
  blas_operand b;
  blas_operand c;
  product_shape shape;
  bool adds;
  index count = 1;  ///< Of the blocks in a strided batch.
  index calls = 1;  ///< Of such batches.
};

/// Queues the product and returns true, or returns false if cuBLAS cannot take these strides or this alignment.
bool try_blas(call& caller, const blas_product& product);

/// Whether cuBLAS has the types of this job.
template <class Job>
inline constexpr bool suits_blas = false;

template <class T, class C>
inline constexpr bool suits_blas<product_job<strided<const T>, strided<const T>, C, plus_times>> =
    on_gpu && blas_type_of<T>() != blas_type::none &&
    (std::integral<T> ? sizeof(T) == 1 && std::same_as<C, std::int32_t>
                      : std::same_as<C, T> || std::same_as<C, computed_t<T>>);

template <class T, class C>
blas_product for_blas(const product_job<strided<const T>, strided<const T>, C, plus_times>& job) {
  const auto operand = [](const auto& x) { return blas_operand{x.data, x.row_stride, x.col_stride}; };
  return {blas_type_of<T>(), blas_type_of<C>(), operand(job.a), operand(job.b), operand(job.c), job.shape, job.adds};
}

/// try_blas() for any job.
template <class Job>
bool try_blas_job([[maybe_unused]] call& caller, [[maybe_unused]] const Job& job) {
  if constexpr (suits_blas<Job>) {
    return !job.diagonal && try_blas(caller, for_blas(job));
  } else {
    return false;
  }
}

}  // namespace weft::detail

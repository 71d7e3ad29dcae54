// What `automatic` picks for a product.
#pragma once

#include <cstdint>

#include "weft/custom/product/matmul.hpp"
#include "weft/detail/dispatch/run.hpp"
#include "weft/library/blas.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/library/matmul.hpp"
#endif

#ifdef WEFT_BACKEND_CPU
#include "weft/host/product.hpp"
#endif

namespace weft::detail {

/// About how many nanoseconds cuBLAS takes beyond an empty kernel, to compare with the estimates for Weft's kernels.
inline double blas_nanoseconds(const blas_product& p, std::size_t output_size, int multiprocessors) {
  const blas_speeds& speeds = current_tuning().blas;
  const auto aligned = [](const blas_operand& x, index per_16_bytes) {
    return reinterpret_cast<std::uintptr_t>(x.data) % 16 == 0 && max_of(x.row_stride, x.col_stride) % per_16_bytes == 0;
  };
  const auto [m, n, k] = p.shape;
  const bool long_k = k > 256 * max_of(m, n) && m * n < index{128} * 128;
  blas_speed s = speeds.other;
  index outputs = m * n;
  if (p.input == blas_type::half || p.input == blas_type::bfloat16) {
    s = aligned(p.a, 8) && aligned(p.b, 8) && aligned(p.c, 8) ? speeds.half : speeds.half_unaligned;
  } else if (p.input == blas_type::int8) {
    const bool along_k = p.a.col_stride == 1 && p.b.row_stride == 1;
    s = !along_k ? speeds.int8_across : (aligned(p.a, 16) && aligned(p.b, 16) ? speeds.int8 : speeds.int8_unaligned);
    constexpr index tile = 128;  // The only one that it has for these.
    if (!along_k) outputs = max_of(m, tile) * max_of(n, tile);
  } else if (p.input == blas_type::real32) {
    s = long_k ? speeds.real32_long_k : speeds.real32;
  }
  if (min_of(m, n) <= most_thin_cols && p.count == 1 && (p.input == blas_type::real32 || p.input == blas_type::int8)) {
    outputs = max_of(outputs, max_of(m, n) * most_thin_cols);  // No tile of cuBLAS's is narrower.
    // Its speed is the same without alignment, and the thin kernel's is not.
    if (p.input == blas_type::real32 && aligned(m > n ? p.a : p.b, 4)) s.rate = min_of(s.rate, speeds.thin_rate);
  }
  const auto all = static_cast<double>(outputs * p.count);
  const double multiplying = static_cast<double>(k) * max_of(all / (s.rate * multiprocessors), s.step);
  return static_cast<double>(p.calls) *
         (s.start + multiplying + all * static_cast<double>(output_size) / speeds.store_rate);
}

inline namespace WEFT_PER_COMPILER {

template <class A, class B, class C, class Ring>
void run_without_thrust(call& caller, const product_job<A, B, C, Ring>& job) {
  if (!try_blas_job(caller, job)) run_instead_of_thrust(caller, job);
}

template <class A, class B, class C, class Ring>
void run_automatic(call& caller, const product_job<A, B, C, Ring>& job) {
#ifdef WEFT_BACKEND_CUDA
  using job_type = product_job<A, B, C, Ring>;
  if constexpr (suits_blas<job_type>) {
    if (portable_product<job_type>::is_tiled(job)) {
      const blas_product product = for_blas(job);
      const double by_blas = blas_nanoseconds(product, sizeof(C), multiprocessors());
      if (by_blas < portable_nanoseconds(job)) {
        if (try_tensor_cores(caller, job, [&] { return by_blas; }) || try_blas(caller, product)) return;
      }
    }
  }
  run_custom(caller, job);
#else
  if (job.diagonal) return run_library(caller, job);
  run_on_host(caller, job);
#endif
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

// What `automatic` picks for a product.
#pragma once

#include "weft/custom/matmul.hpp"
#include "weft/library/matmul.hpp"

#ifdef WEFT_BACKEND_CPU
#include "weft/custom/host_product.hpp"
#endif

namespace weft::detail {

/// Whether cuBLAS beats the portable kernel on this shape.
constexpr bool blas_is_faster(blas_type input, product_shape shape) {
  const auto [m, n, k] = shape;
  if (m == 1 || n == 1) return false;
  // Below this, a product takes less time than cuBLAS needs to choose a kernel.
  if (static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k) < 0x1p24) return false;
  return input != blas_type::int8 || k < 16 * max_of(m, n);  // It never splits an int8 product.
}

template <class A, class B, class C, class Ring>
void run_automatic(call& owner, const product_job<A, B, C, Ring>& job) {
  if constexpr (suits_blas<product_job<A, B, C, Ring>>) {
    const blas_product product = for_blas(job);
    if (blas_is_faster(product.input, job.shape) && try_blas(owner, product)) return;
  }
  if constexpr (on_gpu) {
    run_custom(owner, job);
  } else {
    run_on_host(owner, job);
  }
}

}  // namespace weft::detail

// The product of matrices so small that its time is the latency of one kernel.
#pragma once

#include <bit>

#include "weft/block/launch.hpp"
#include "weft/core/product_parts.hpp"

namespace weft::detail {

/// A thread for each output, with no shared memory and no barrier: it waits for memory once for each batch of k.
template <class Job, class Arithmetic>
struct direct_product {
  static constexpr int threads = on_gpu ? 64 : 32;
  static constexpr int batch = 16;

  Job job;
  Arithmetic math;
  int col_bits;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const int number = static_cast<int>(block.number()) * threads + block.thread();
    const int i = number >> col_bits;
    const int j = number & ((1 << col_bits) - 1);
    if (i >= job.shape.m || j >= job.shape.n) return;
    const auto k = static_cast<int>(job.shape.k);
    auto total = math.zero();
    int p = 0;
    WEFT_ROLLED
    for (; p + batch <= k; p += batch) {
      slots<typename decltype(job.a)::value_type, batch> a;
      slots<typename decltype(job.b)::value_type, batch> b;
      WEFT_UNROLL
      for (int q = 0; q < batch; ++q) {
        a[q] = job.a(i, p + q);
        b[q] = job.b(p + q, j);
      }
      WEFT_UNROLL
      for (int q = 0; q < batch; ++q) total = add_term(math, total, a[q], b[q]);
    }
    for (; p < k; ++p) total = add_term(math, total, job.a(i, p), job.b(p, j));
    store_sum(math, total, job.adds, job.c(i, j));
  }
};

constexpr bool suits_direct_product(product_shape shape) {
  constexpr index side = on_gpu ? 96 : 8;
  return shape.m <= side && shape.n <= side && shape.k <= (on_gpu ? side : 24);
}

template <class Job>
void launch_direct(const call& owner, const Job& job) {
  using kernel = direct_product<Job, decltype(arithmetic_of(job))>;
  const int col_bits = std::countr_zero(std::bit_ceil(static_cast<unsigned>(job.shape.n)));
  launch(owner, blocks<kernel::threads>(ceil_div(job.shape.m << col_bits, kernel::threads)),
         kernel{job, arithmetic_of(job), col_bits});
}

}  // namespace weft::detail

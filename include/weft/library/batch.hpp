// Batches through cuBLAS's strided batches.
#pragma once

#include <array>

#include "weft/detail/device/products/blocks.hpp"
#include "weft/library/blas.hpp"

namespace weft::detail {

template <class A, class B, class C, class Ring>
inline constexpr bool suits_blas<batch_job<A, B, C, Ring>> = suits_blas<product_job<A, B, C, Ring>>;

/// cuBLAS has one stride between blocks. So blocks that lie in rows take a call for each row, or for each column if
/// those are fewer. Gives no calls if the operands' rows differ.
template <class Job>
blas_product for_blas_batch(const Job& job) {
  blas_product product = for_blas(job.product(0));
  index per_row = job.count;
  for (const index own : std::array<index, 3>{job.a.layout.per_row, job.b.layout.per_row, job.c.layout.per_row}) {
    if (own >= job.count) continue;
    if (per_row != job.count && per_row != own) product.calls = 0;
    per_row = own;
  }
  const bool by_rows = job.count / per_row <= per_row;
  product.count = by_rows ? per_row : job.count / per_row;
  product.calls *= job.count / product.count;
  const auto set_strides = [&](blas_operand& x, const block_layout<index>& layout) {
    const index beside = layout.origin_of(1) - layout.origin;
    const index below = layout.origin_of(per_row) - layout.origin;
    x.block_stride = by_rows ? beside : below;
    x.call_stride = product.calls > 1 ? (by_rows ? below : beside) : 0;
  };
  set_strides(product.a, job.a.layout);
  set_strides(product.b, job.b.layout);
  set_strides(product.c, job.c.layout);
  return product;
}

template <class A, class B, class C, class Ring>
bool try_blas_job([[maybe_unused]] call& caller, [[maybe_unused]] const batch_job<A, B, C, Ring>& job) {
  if constexpr (suits_blas<batch_job<A, B, C, Ring>>) {
    return try_blas(caller, for_blas_batch(job));
  } else {
    return false;
  }
}

}  // namespace weft::detail

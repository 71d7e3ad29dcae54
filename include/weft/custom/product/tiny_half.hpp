// Plans the tiny products of half types.
#pragma once

#include <optional>

#include "weft/core/semirings.hpp"
#include "weft/custom/product/tiny_half_kernel.hpp"
#include "weft/detail/device/products/blocks.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {

template <class T>
std::optional<dense_blocks<T>> as_dense(const block_access<strided<T>>& x, index count, index rows, index cols) {
  const block_layout<index>& at = x.layout;
  const auto lies_as = [&](index down, index across) {
    return (rows == 1 || at.down == down) && (cols == 1 || at.across == across);
  };
  const bool by_rows = lies_as(cols, 1);
  if (at.per_row < count || at.beside != rows * cols || !(by_rows || (std::is_const_v<T> && lies_as(1, rows))))
    return {};
  return dense_blocks<T>{x.block(0).data, static_cast<int>(rows * cols), static_cast<int>(by_rows ? cols : 1),
                         static_cast<int>(by_rows ? 1 : rows)};
}

inline namespace WEFT_PER_COMPILER {

/// Does the job and returns true, if its types and layout suit.
template <class Job>
bool try_tiny_halves(call& /*caller*/, const Job& /*job*/) {
  return false;
}

template <half_like Half, one_of<Half, float> C>
bool try_tiny_halves(call& caller, const batch_job<strided<const Half>, strided<const Half>, C, plus_times>& job) {
  const product_shape shape = job.shape;
  const index side = std::max({shape.m, shape.n, shape.k});
  if (side > 32) return false;
  const auto a = as_dense(job.a, job.count, shape.m, shape.k);
  const auto b = as_dense(job.b, job.count, shape.k, shape.n);
  const auto c = as_dense(job.c, job.count, shape.m, shape.n);
  if (!a || !b || !c) return false;
  const auto launch_for = [&]<int Side>(std::integral_constant<int, Side> /*side*/) {
    using kernel = tiny_half_kernel<Side, Half, C>;
    constexpr int teams = Side <= 4 ? kernel::threads : kernel::threads / warp_size;
    const int together = kernel::capacity / std::max({a->size, b->size, c->size}) / teams * teams;
    launch(caller, blocks<kernel::threads>(ceil_div(job.count, together)),
           kernel{*a, *b, *c, job.count, together, static_cast<int>(shape.m), static_cast<int>(shape.n),
                  static_cast<int>(shape.k), job.adds});
    return true;
  };
  caller.took("tiny kernel for half types");
  const auto launch_least = [&]<int... Sides>(std::integer_sequence<int, Sides...> /*sides*/) {
    return ((side <= Sides && launch_for(std::integral_constant<int, Sides>{})) || ...);
  };
  return launch_least(std::integer_sequence<int, 4, 8, 16, 24, 32>{});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

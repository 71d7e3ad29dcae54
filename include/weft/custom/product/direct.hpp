// Which products take the direct kernel, and its launch.
#pragma once

#include "weft/custom/product/direct_kernel.hpp"
#include "weft/detail/device/products/terms.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {

template <class Job>
inline constexpr bool has_direct_product = false;
template <real_number T>
inline constexpr bool has_direct_product<product_job<strided<const T>, strided<const T>, T, plus_times>> =
    sizeof(T) == 4;

template <class Job>
bool suits_direct_product(const Job& job) {
  if constexpr (has_direct_product<Job>) {
    constexpr index most = most_direct_slices * direct_side;
    constexpr index most_side = on_gpu ? most : 8;
    const auto near = [](const auto& x) {
      return max_of(max_of(x.row_stride, -x.row_stride), max_of(x.col_stride, -x.col_stride)) < 1 << 22;
    };
    const auto [m, n, k] = job.shape;
    return !job.diagonal && m <= most_side && n <= most_side && k <= most && near(job.a) && near(job.b) && near(job.c);
  }
  return false;
}

inline namespace WEFT_PER_COMPILER {

/// Runs the smallest instance that holds k.
template <int Slices = 1, class T>
void launch_direct(const call& caller, const product_job<strided<const T>, strided<const T>, T, plus_times>& job) {
  const auto [m, n, k] = job.shape;
  if constexpr (Slices < most_direct_slices) {
    if (k > Slices * direct_side) return launch_direct<Slices + min_of(Slices, 4)>(caller, job);
  }
  const auto narrow = [](index stride) { return static_cast<int>(stride); };
  const auto across = static_cast<unsigned char>(ceil_div(n, direct_side));
  launch(caller, grid<direct_side, direct_side>{ceil_div(m, direct_side), across},
         direct_product<T, Slices>{{job.a.data, narrow(job.a.row_stride), narrow(job.a.col_stride)},
                                   {job.b.data, narrow(job.b.row_stride), narrow(job.b.col_stride)},
                                   {job.c.data, narrow(job.c.row_stride), narrow(job.c.col_stride)},
                                   static_cast<short>(m),
                                   static_cast<short>(n),
                                   static_cast<short>(k),
                                   across,
                                   job.adds,
                                   65535 / across + 1});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

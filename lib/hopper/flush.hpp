// Takes a warp's sums to the output. They are turned in shared memory first, so that stores fill whole cache lines.
#pragma once

#include <cstdint>

#include "weft/block/context.hpp"
#include "weft/custom/tensor/work.hpp"
#include "weft/detail/device/opaque.hpp"

namespace weft::detail::hopper {

using tensor::destination;

/// A quarter of a warp's 16 x 256 sums. Runs of 4 are exchanged within a row, which keeps both the writing of
/// register pairs and the reading of rows off shared banks.
template <class Sum>
struct alignas(16) staging {
  static constexpr int rows = 16;
  static constexpr int cols = 64;

  Sum sums[rows * cols];

  __device__ __forceinline__ Sum* at(int row, int col) {
    return &sums[row * cols + (col ^ (row & 3) << 3 ^ (col >> 3 & 4))];
  }
};

/// A whole, aligned part, 16 bytes a lane.
template <bool HasOld, class Method>
__device__ __forceinline__ void flush_wide(const Method& method, staging<typename Method::sum>& from,
                                           const destination<Method>& to, int first_col, int lane) {
  using out = typename Method::out;
  using sum = typename Method::sum;
  constexpr int run = per_16_bytes<out>;
  constexpr int read = min_of(run, 4);
  constexpr int lanes_in_row = 64 / run;
  constexpr int rows_at_once = warp_size / lanes_in_row;
  constexpr int batch = min_of(16 / rows_at_once, 4);
  const int col = lane % lanes_in_row * run;
#pragma unroll 1
  for (int first = lane / lanes_in_row; first < 16; first += batch * rows_at_once) {
    out* const line = to.corner + first * to.row_stride + first_col + col;
    alignas(16) slots<out, run> values[batch];
    if constexpr (HasOld) {
#pragma unroll
      for (int b = 0; b < batch; ++b) copy_aligned<run>(values[b].values, line + b * rows_at_once * to.row_stride);
    }
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      alignas(16) sum sums[run];
#pragma unroll
      for (int n = 0; n < run; n += read) copy_aligned<read>(sums + n, from.at(first + b * rows_at_once, col + n));
#pragma unroll
      for (int n = 0; n < run; ++n) {
        values[b][n] = HasOld ? method.added(values[b][n], sums[n], to.scale) : method.first(sums[n], to.scale);
      }
      copy_aligned<run>(line + b * rows_at_once * to.row_stride, values[b].values);
    }
  }
}

/// Any part, an element a lane. Its time goes in instructions, so sums and addresses are found with no branch.
template <class Method>
__device__ __forceinline__ void flush_narrow(const Method& method, staging<typename Method::sum>& from,
                                             const destination<Method>& to, int first_col, int lane) {
  constexpr int rows_at_once = 4;  // After that the staging's exchanges repeat.
  const bool has_col[2] = {first_col + lane < to.cols, first_col + warp_size + lane < to.cols};
  const index beside = warp_size * to.col_stride;
  auto* line = to.corner + (first_col + lane) * to.col_stride;
#pragma unroll 1
  for (int first = 0; first < min_of(16, to.rows); first += rows_at_once) {
    typename Method::sum sums[2 * rows_at_once];
    typename Method::out* places[2 * rows_at_once];
#pragma unroll
    for (int n = 0; n < 2 * rows_at_once; ++n) {
      sums[n] = from.at(n / 2, lane + n % 2 * warp_size)[first * from.cols];
      places[n] = line + n % 2 * beside;
      if (n % 2 == 1) line += to.row_stride;
    }
    const int rows = to.rows - first;
    tensor::flush_each(
        method, sums, to, [&](int n) { return has_col[n % 2] && n / 2 < rows; }, [&](int n) { return places[n]; });
  }
}

template <class Method>
__device__ __forceinline__ void flush(const Method& method, const typename Method::sum (&sums)[128],
                                      staging<typename Method::sum>& stage, const destination<Method>& to, int lane) {
  using out = typename Method::out;
  const bool aligned = to.col_stride == 1 && to.row_stride % per_16_bytes<out> == 0 &&
                       reinterpret_cast<std::uintptr_t>(to.corner) % 16 == 0;
#pragma unroll
  for (int part = 0; part < 4; ++part) {  // If this were a loop, ptxas would keep the sums twice and spill.
    lane = recomputed(lane);
#pragma unroll
    for (int i = 0; i < 32; i += 2) {
      alignas(8) const typename Method::sum pair[2] = {sums[part * 32 + i], sums[part * 32 + i + 1]};
      copy_aligned<2>(stage.at(lane / 4 + i / 2 % 2 * 8, i / 4 * 8 + lane % 4 * 2), pair);
    }
    __syncwarp();
    const bool wide = aligned && to.rows >= 16 && part * 64 + 64 <= to.cols;
    if (wide && !to.has_old) {
      flush_wide<false>(method, stage, to, part * 64, lane);
    } else if (wide && !Method::adds_atomically) {
      flush_wide<true>(method, stage, to, part * 64, lane);
    } else if (to.rows > 0 && part * 64 < to.cols) {
      flush_narrow(method, stage, to, part * 64, lane);
    }
    __syncwarp();
  }
}

}  // namespace weft::detail::hopper

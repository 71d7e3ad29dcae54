// The elementwise kernels behind copy, fill and transform, and the choice among them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "weft/core/jobs.hpp"
#include "weft/custom/transpose.hpp"

namespace weft::detail {

/// Each thread reads a patch and writes it.
template <class From, class To, int N>
struct copy_kernel {
  static constexpr std::size_t widest = std::max(widest_element<From>, sizeof(typename To::value_type));
  static constexpr int threads = on_gpu ? 256 : 32;
  // 64 bytes a thread are in flight, where registers allow.
  static constexpr int packs = std::clamp(static_cast<int>(std::bit_floor(64 / (N * widest))), 1, std::min(8, 32 / N));
  static constexpr int bits = bits_for(threads * N * packs);
  static_assert(N == 1 || is_strided<To>);

  From from;
  To to;
  extent shape;
  index first_col;
  int width_bits;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    window tile = window_of(shape, block.block_row(), block.block_col(), bits - width_bits, width_bits);
    tile.col0 += first_col;
    const patch<N, packs, threads> part{tile, block.thread() * N};
    slots<typename From::value_type, N * packs> values;
    read_patch(block, from, part, values);
    if constexpr (is_strided<To>) {
      const To corner = tile.of(to);
      part.for_each([&](int i, int n) { store_converted<N>(block, &tile.at<N>(corner, n), &values[i]); });
    } else {
      part.for_each([&](int i, int n) {
        to(tile.row0 + tile.row_of(n), tile.col0 + tile.col_of(n)) = convert<typename To::value_type>(values[i]);
      });
    }
  }
};

/// Copies a part of the given shape that starts at column `first_col`.
template <int N, class From, class To>
void copy_in_packs(const call& owner, const From& from, const To& to, extent shape, index first_col = 0) {
  using kernel = copy_kernel<From, To, N>;
  // With four rows to a tile, a repeated row that outgrows the cache is fetched a quarter as often.
  const int widest_bits = kernel::bits - min_of(2, bits_for(shape.rows));
  const int width_bits = std::clamp(bits_for(shape.cols), least_width_bits, widest_bits);
  launch(owner,
         blocks<kernel::threads>(ceil_div(shape.rows, 1 << (kernel::bits - width_bits)),
                                 ceil_div(shape.cols, 1 << width_bits)),
         kernel{from, to, shape, first_col, width_bits});
}

/// Copies in packs of N if the memory allows it. What is left over of one long row goes singly.
template <int N, class From, class T>
bool try_to_copy_in_packs(const call& owner, const From& from, const strided<T>& to, extent shape) {
  constexpr index worth_two_launches = on_gpu ? 1 << 20 : 64;
  const bool one_row = shape.rows == 1;
  const index spare = shape.cols % N;
  if (to.col_stride != 1 || !packable<N>(to, one_row) || !packable<N>(from, one_row)) return false;
  if (spare > 0 && !(one_row && shape.cols >= worth_two_launches)) return false;
  copy_in_packs<N>(owner, from, to, {shape.rows, shape.cols - spare});
  if (spare > 0) copy_in_packs<1>(owner, from, to, {1, spare}, shape.cols - spare);
  return true;
}

/// For a dense output whose rows are not whole packs: it is written as one long row, and only a pack that runs from
/// one row into the next goes singly.
template <class From, class T>
struct ragged_copy_kernel {
  static constexpr int threads = on_gpu ? 256 : 32;
  static constexpr int pack = per_16_bytes<T>;
  static constexpr int packs = 8;
  static constexpr int round = threads * pack;

  From from;
  T* to;
  extent shape;
  extent step;  ///< The rows and columns that one round moves on.

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    index n = block.number() * packs * round + block.thread() * pack;
    index row = n / shape.cols;
    index col = n - row * shape.cols;
    WEFT_ROLLED
    for (int p = 0; p < packs && row < shape.rows; ++p, n += round) {
      if (col + pack <= shape.cols) {
        slots<T, pack> values;
        WEFT_UNROLL
        for (int j = 0; j < pack; ++j) values[j] = convert<T>(from(row, col + j));
        block.store_wide(to + n, values.values);
      } else {
        WEFT_ROLLED
        for (int j = 0; j < pack && n + j < shape.size(); ++j) {
          const bool wrapped = col + j >= shape.cols;
          to[n + j] = convert<T>(from(wrapped ? row + 1 : row, wrapped ? col + j - shape.cols : col + j));
        }
      }
      const bool carries = col + step.cols >= shape.cols;
      row += step.rows + (carries ? 1 : 0);
      col += step.cols - (carries ? shape.cols : 0);
    }
  }
};

template <class From, class T>
bool try_to_copy_ragged(const call& owner, const From& from, const strided<T>& to, extent shape) {
  using kernel = ragged_copy_kernel<From, T>;
  const bool dense =
      to.col_stride == 1 && to.row_stride == shape.cols && reinterpret_cast<std::uintptr_t>(to.data) % 16 == 0;
  if (!dense || shape.rows == 1 || shape.cols < (on_gpu ? 16 : 2) * kernel::pack) return false;
  launch(owner, blocks<kernel::threads>(ceil_div(shape.size(), kernel::packs * kernel::round)),
         kernel{from, to.data, shape, {kernel::round / shape.cols, kernel::round % shape.cols}});
  return true;
}

template <class From, class To>
void run_custom(call& owner, const copy_job<From, To>& job) {
  using value = typename To::value_type;
  const bool flip = runs_down(job.to, job.shape);
  const auto from = oriented(job.from, flip);
  const auto to = oriented(job.to, flip);
  const extent shape = oriented(job.shape, flip);
  if constexpr (is_strided<To> && sizeof(value) <= 128 && !std::same_as<From, constant_access<value>>) {
    if (shape.cols > 1 && runs_down(from, shape)) {
      owner.took("transposing kernel");
      return copy_transposed(owner, oriented(from, true), to, shape.transposed());
    }
  }
  owner.took("elementwise kernel");
  if constexpr (is_strided<To>) {
    constexpr int n = pack_size<From, value>;
    if (n > 1 && try_to_copy_in_packs<n>(owner, from, to, shape)) return;
    if constexpr (n > 4) {
      if (try_to_copy_in_packs<4>(owner, from, to, shape)) return;
    }
    if constexpr (n > 2) {
      if (try_to_copy_ragged(owner, from, to, shape)) return;
    }
  }
  copy_in_packs<1>(owner, from, to, shape);
}

}  // namespace weft::detail

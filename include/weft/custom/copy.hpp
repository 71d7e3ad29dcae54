// The kernels behind copy, fill and transform: one elementwise, and one that transposes through shared memory.
#pragma once

#include <algorithm>
#include <cstdint>

#include "weft/core/jobs.hpp"
#include "weft/custom/staging.hpp"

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

/// Stages a tile of `from`, and writes its columns as rows of `to`.
template <class From, class T>
struct transpose_kernel {
  using size = usual_size<T>;
  static constexpr int resident_blocks = usual_residents<From, T>;
  struct shared {
    typename size::storage staged;
  };

  From from;
  strided<T> to;
  extent shape;  ///< Of `from`.
  int width_bits;
  padding pad;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const int height_bits = size::bits - width_bits;
    const window in = window_of(shape, block.block_row(), block.block_col(), height_bits, width_bits);
    const window out{in.col0, in.row0, in.cols, in.rows, height_bits};
    stage(block, from, in, pad, s.staged.data());
    const strided<T> corner = out.of(to);
    if constexpr (per_16_bytes<T> > 1) {
      if (out.packs<per_16_bytes<T>>(corner)) return write<per_16_bytes<T>>(block, s.staged.data(), out, corner);
    }
    if constexpr (per_word<T> > 1) {
      if (out.packs<per_word<T>>(corner)) return write<per_word<T>>(block, s.staged.data(), out, corner);
    }
    write<1>(block, s.staged.data(), out, corner);
  }

  template <int N, class Block>
  WEFT_DEVICE WEFT_INLINE void write(Block& block, const T* staged, const window& out, const strided<T>& corner) const {
    // The number of a pack and that of an element within it share no bits, so their places add.
    const auto place = [&](int n) { return pad.place((out.col_of(n) << width_bits) + out.row_of(n)); };
    slots<int, N> within;
    WEFT_UNROLL
    for (int j = 0; j < N; ++j) within[j] = place(j);
    for_each_pack<N>(block, corner, out, [&](int n, T& first) {
      const T* const start = staged + place(n);
      slots<T, N> values;
      WEFT_UNROLL
      for (int j = 0; j < N; ++j) values[j] = start[within[j]];
      block.template store_wide<T, N>(&first, values.values);
    });
  }
};

/// `shape` is that of `from`, whose rows run along memory, as those of `to` do.
template <class From, class T>
void copy_transposed(const call& owner, const From& from, const strided<T>& to, extent shape) {
  using kernel = transpose_kernel<From, T>;
  constexpr int bits = kernel::size::bits;
  // Square, unless the matrix is too narrow or too short to fill that.
  const int wanted_bits = min_of(bits_for(shape.cols), max_of(bits / 2, bits - bits_for(shape.rows)));
  const int width_bits = std::clamp(wanted_bits, least_width_bits, bits - least_width_bits);
  launch(owner,
         blocks<kernel::size::threads>(ceil_div(shape.rows, 1 << (bits - width_bits)),
                                       ceil_div(shape.cols, 1 << width_bits)),
         kernel{from, to, shape, width_bits, padding_for<T>(per_16_bytes<T> << width_bits, 1)});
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
  }
  copy_in_packs<1>(owner, from, to, shape);
}

}  // namespace weft::detail

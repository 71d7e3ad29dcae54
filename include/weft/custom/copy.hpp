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

  From from;
  To to;
  extent shape;
  int width_bits;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const patch<N, packs, threads> part{
        window_of(shape, block.block_row(), block.block_col(), bits - width_bits, width_bits), block.thread() * N};
    slots<typename From::value_type, N * packs> values;
    read_patch(block, from, part, values);
    write_patch(block, to, part, values);
  }
};

template <int N, class From, class To>
void copy_in_packs(const call& owner, const From& from, const To& to, extent shape) {
  using kernel = copy_kernel<From, To, N>;
  // With four rows to a tile, a repeated row that outgrows the cache is fetched a quarter as often.
  const int widest_bits = kernel::bits - min_of(2, bits_for(shape.rows));
  const int width_bits = std::clamp(bits_for(shape.cols), least_width_bits, widest_bits);
  launch(owner,
         blocks<kernel::threads>(ceil_div(shape.rows, 1 << (kernel::bits - width_bits)),
                                 ceil_div(shape.cols, 1 << width_bits)),
         kernel{from, to, shape, width_bits});
}

/// Whether the tiles of `to` can be written in packs of N. If not, threads must take single elements in turn, or each
/// store would fill only part of a memory sector.
template <int N, class T>
bool writes_in_packs(const strided<T>& to, extent shape) {
  const bool rows_fit = shape.rows == 1 || (shape.cols % N == 0 && to.row_stride % N == 0) ||
                        (shape.cols >= 4 && N % shape.cols == 0 && to.row_stride == shape.cols);
  return rows_fit && to.col_stride == 1 && reinterpret_cast<std::uintptr_t>(to.data) % (N * sizeof(T)) == 0;
}

/// Stages a tile of `from`, and writes its columns as rows of `to`.
template <class From, class T>
struct transpose_kernel {
  using size = usual_size<T>;
  static constexpr int resident_blocks = 8;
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
    if constexpr (per_16_bytes<T> > 1) {
      if (out.packs<per_16_bytes<T>>(to)) return write<per_16_bytes<T>>(block, s.staged.data(), out);
    }
    if constexpr (per_word<T> > 1) {
      if (out.packs<per_word<T>>(to)) return write<per_word<T>>(block, s.staged.data(), out);
    }
    write<1>(block, s.staged.data(), out);
  }

  template <int N, class Block>
  WEFT_DEVICE WEFT_INLINE void write(Block& block, const T* staged, const window& out) const {
    // The number of a pack and that of an element within it share no bits, so their places add.
    const auto place = [&](int n) { return pad.place((out.col_of(n) << width_bits) + out.row_of(n)); };
    for_each_pack<N>(block, to, out, [&](int n, T& first) {
      const T* const start = staged + place(n);
      slots<T, N> values;
      WEFT_UNROLL
      for (int j = 0; j < N; ++j) values[j] = start[place(j)];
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
    if (writes_in_packs<n>(to, shape)) return copy_in_packs<n>(owner, from, to, shape);
    if constexpr (n > 4) {
      if (writes_in_packs<n / 4>(to, shape)) return copy_in_packs<n / 4>(owner, from, to, shape);
    }
  }
  copy_in_packs<1>(owner, from, to, shape);
}

}  // namespace weft::detail

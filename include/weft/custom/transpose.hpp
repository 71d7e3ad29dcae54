// The copy between memory that runs along rows and memory that runs down columns.
#pragma once

#include <algorithm>
#include <cstdint>

#include "weft/custom/staging.hpp"

namespace weft::detail {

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
      if (corner.col_stride == 1 && out.width() >= 4 * per_16_bytes<T> && sizeof(T) == alignof(T)) {
        return write_rotated(block, s.staged.data(), out, corner);
      }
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

  /// For rows of `to` that start anywhere: each row's packs start at its first multiple of 16 bytes, and its last pack
  /// wraps round to the elements before that.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void write_rotated(Block& block, const T* staged, const window& out,
                                             const strided<T>& corner) const {
    constexpr int pack = per_16_bytes<T>;
    WEFT_ROLLED
    for (int n = block.thread() * pack; n < out.end(); n += Block::threads * pack) {
      const int row = out.row_of(n);
      T* const line = &corner(row, 0);
      const int first = out.col_of(n) + static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(line)) % 16 / sizeof(T));
      slots<T, pack> values;
      WEFT_UNROLL
      for (int j = 0; j < pack; ++j) values[j] = staged[pad.place((out.col_of(first + j) << width_bits) + row)];
      if (first + pack <= out.cols) {
        block.store_wide(line + first, values.values);
        continue;
      }
      WEFT_UNROLL
      for (int j = 0; j < pack; ++j) {
        if (out.col_of(first + j) < out.cols) line[out.col_of(first + j)] = values[j];
      }
    }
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

}  // namespace weft::detail

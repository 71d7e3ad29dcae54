// The product of matrices so small that its time is the latency of one kernel.
#pragma once

#include "weft/block/tile.hpp"
#include "weft/detail/device/products/terms.hpp"

namespace weft::detail {

inline constexpr int direct_side = on_gpu ? 16 : 4;
inline constexpr int most_direct_slices = 16;

/// Brings in all of k, at most `Slices` square slices of it, before it multiplies, so that it waits for memory once.
/// It is short and counts in 32 bits, because at these sizes fetching instructions takes as long as running them.
template <class T, int Slices>
struct direct_product {
  using math = ordinary_arithmetic<T, T, T>;
  static constexpr int side = direct_side;

  template <class Element>
  struct operand {
    Element* data;
    int row_stride;
    int col_stride;

    WEFT_DEVICE Element& operator()(int i, int j) const { return data[i * row_stride + j * col_stride]; }
  };

  struct shared {
    tile<T, side, Slices * side, 4> a;
    tile<T, Slices * side, side> b;
  };

  operand<const T> a;
  operand<const T> b;
  operand<T> c;
  short m;
  short n;
  short k;
  unsigned char across;
  bool adds;
  int per_across;  ///< 2^16 / across, rounded up, which divides any block's number exactly.

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const int y = block.thread_row();
    const int x = block.thread_col();
    const auto number = static_cast<int>(block.number());
    const int down = number * per_across >> 16;
    const int i = down * side + y;
    const int j = (number - down * across) * side + x;
    T* const row = s.a.data() + y * s.a.pitch;
    T* const col = s.b.data() + x;
    T from_a[Slices];
    T from_b[Slices];
    WEFT_UNROLL
    for (int q = 0; q < Slices; ++q) {  // Past the end of k both are 0, so not even an infinity meets the padding.
      from_a[q] = i < m && q * side + x < k ? a(i, q * side + x) : T{0};
      from_b[q] = j < n && q * side + y < k ? b(q * side + y, j) : T{0};
    }
    WEFT_UNROLL
    for (int q = 0; q < Slices; ++q) {
      row[q * side + x] = from_a[q];
      col[(q * side + y) * side] = from_b[q];
    }
    block.sync();

    T total = math::zero();
    WEFT_ROLLED
    for (int first = 0; first < (Slices == 1 ? 1 : k); first += side) {
      T along[side];
      WEFT_UNROLL
      for (int p = 0; p < side; p += 4) block.load_wide(along + p, row + first + p);
      T part = math::zero();  // Summed apart, a slice neither waits for the one before nor adds to its rounding.
      WEFT_UNROLL
      for (int p = 0; p < side; ++p) part = math::step(part, along[p], col[(first + p) * side]);
      total = math::merge(total, part);
    }
    if (i < m && j < n) store_sum(math{}, total, adds, c(i, j));
  }
};

}  // namespace weft::detail

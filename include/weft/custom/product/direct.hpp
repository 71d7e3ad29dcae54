// The product of matrices so small that its time is the latency of one kernel.
#pragma once

#include "weft/detail/runtime/launch.hpp"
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

/// Runs the smallest instance that holds k.
template <int Slices = 1, class T>
void launch_direct(const call& owner, const product_job<strided<const T>, strided<const T>, T, plus_times>& job) {
  const auto [m, n, k] = job.shape;
  if constexpr (Slices < most_direct_slices) {
    if (k > Slices * direct_side) return launch_direct<Slices + min_of(Slices, 4)>(owner, job);
  }
  const auto narrow = [](index stride) { return static_cast<int>(stride); };
  const auto across = static_cast<unsigned char>(ceil_div(n, direct_side));
  launch(owner, grid<direct_side, direct_side>{ceil_div(m, direct_side), across},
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

}  // namespace weft::detail

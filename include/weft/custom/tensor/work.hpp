// One launch of a main loop.
#pragma once

#include "weft/custom/tensor/methods.hpp"
#include "weft/detail/device/access/strided.hpp"

namespace weft::detail::tensor {

/// An operand's pieces. Addresses and strides are multiples of 16 bytes.
struct planes {
  const std::byte* data;
  index lines;                     ///< Rows of a, or columns of b.
  index pitch;                     ///< Bytes between lines, or between steps of k if `across`.
  int count = 1;                   ///< They are `lines * pitch` bytes apart.
  bool across = false;             ///< Neighbouring lines are adjacent, which only a b of half types may be.
  const float* factors = nullptr;  ///< Of each line of floats.

  /// Any line past the last has the last one's.
  WEFT_HOST_DEVICE WEFT_INLINE const float* factor_of(index line) const {
    return factors + min_of(static_cast<int>(line), static_cast<int>(lines) - 1);
  }
};

/// The outputs of one launch: one, or the blocks of a batch. Then each operand has its blocks' lines end to end, or
/// else one block that serves for all.
struct output_blocks {
  index m;
  index n;
  int a_lines = 0;  ///< From one block to the next.
  int b_lines = 0;
  unsigned skipped = 0;  ///< These four are as in block_layout.
  unsigned per_row = 1;
  index beside = 0;
  index below = 0;
  index layer = 0;  ///< From one layer to the next.

  WEFT_HOST_DEVICE WEFT_INLINE index origin_of(unsigned block) const {
    return (skipped + block) / per_row * below + (skipped + block) % per_row * beside;
  }
};

/// Where some sums go.
template <class Method>
struct destination {
  typename Method::out* corner;
  index row_stride;
  index col_stride;
  int rows;  ///< How much lies within the output, which may be nothing.
  int cols;
  bool has_old;
  decltype(std::declval<Method>().scale(0)) scale;
};

#ifdef __CUDACC__
__device__ WEFT_INLINE void shift_by_a_digit(std::uint32_t (&sums)[128]) {
  WEFT_UNROLL
  for (std::uint32_t& s : sums) s <<= 8;
}

/// Flushes `sums[n]` to `*place_of(n)`, for each n that `exists`. Old values are all loaded before the
/// first is stored, or each would wait for the last.
template <class Method, int Count, class Exists, class Place>
__device__ WEFT_INLINE void flush_each(const Method& method, const typename Method::sum (&sums)[Count],
                                       const destination<Method>& to, const Exists& exists, const Place& place_of) {
  using out = typename Method::out;
  if (!to.has_old) {
    WEFT_UNROLL
    for (int n = 0; n < Count; ++n) {
      if (exists(n)) *place_of(n) = method.first(sums[n], to.scale);
    }
  } else if constexpr (Method::adds_atomically) {
    using word = std::conditional_t<sizeof(out) == 4, unsigned, unsigned long long>;
    WEFT_UNROLL
    for (int n = 0; n < Count; ++n) {
      if (exists(n))
        atomicAdd(reinterpret_cast<word*>(place_of(n)), static_cast<word>(method.first(sums[n], to.scale)));
    }
  } else {
    slots<out, Count> old;
    WEFT_UNROLL
    for (int n = 0; n < Count; ++n) old[n] = exists(n) ? *place_of(n) : out{};
    WEFT_UNROLL
    for (int n = 0; n < Count; ++n) {
      if (exists(n)) *place_of(n) = method.added(old[n], sums[n], to.scale);
    }
  }
}
#endif

template <class Method>
struct work {
  planes a;
  planes b;
  index k_bytes;
  strided<typename Method::out> c;
  bool adds;
  Method method;
  findings* found;  ///< Null if nothing was summarised.
  schedule tasks;
  output_blocks blocks;
  typename Method::out* shares = nullptr;  ///< A tile for each, if the method merges them.

  WEFT_HOST_DEVICE WEFT_INLINE typename Method::out* share_at(unsigned share, int row, int col) const {
    return shares + (index{share} * cluster_tile + row) * cluster_tile + col;
  }

  /// The first lines of a task's tile, in `a` and `b`.
  WEFT_HOST_DEVICE WEFT_INLINE index a_line(const task& t) const { return t.row + index{t.block} * blocks.a_lines; }
  WEFT_HOST_DEVICE WEFT_INLINE index b_line(const task& t) const { return t.col + index{t.block} * blocks.b_lines; }

  /// Of the sums from (`row`, `col`) of a task's tile on.
  WEFT_HOST_DEVICE WEFT_INLINE destination<Method> destination_of(const task& t, int row, int col, bool flushed_before,
                                                                  int weight) const {
    const auto rows = static_cast<int>(blocks.m - t.row - row);
    const auto cols = static_cast<int>(blocks.n - t.col - col);
    if (merges_shares<Method> && t.shared)
      return {share_at(t.share, row, col), cluster_tile, 1, rows, cols, flushed_before, method.scale(weight)};
    return {&c(t.row + row, t.col + col) + blocks.origin_of(t.block) + t.layer * blocks.layer,
            c.row_stride,
            c.col_stride,
            rows,
            cols,
            Method::reads_old && (adds || t.shared || flushed_before),
            method.scale(weight)};
  }
};

}  // namespace weft::detail::tensor

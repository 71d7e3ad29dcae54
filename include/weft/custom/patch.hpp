// Reads a thread's share of a tile from any accessor into registers, 16 bytes at a time wherever the memory allows.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "weft/block/launch.hpp"
#include "weft/views/oriented.hpp"

namespace weft::detail {

/// No tile is narrower than 2^this, so a pack of up to four elements lies within a row.
inline constexpr int least_width_bits = 2;

/// A tile of a matrix. Its elements are numbered row by row as if it were 2^`width_bits` wide, so that a number gives
/// a row and a column with no division.
struct window {
  index row0;
  index col0;
  int rows;  ///< How many lie within the matrix; `cols` likewise.
  int cols;
  int width_bits;

  WEFT_DEVICE WEFT_INLINE int width() const { return 1 << width_bits; }
  WEFT_DEVICE WEFT_INLINE int row_of(int n) const { return n >> width_bits; }
  WEFT_DEVICE WEFT_INLINE int col_of(int n) const { return n & (width() - 1); }
  WEFT_DEVICE WEFT_INLINE int end() const { return rows << width_bits; }

  /// Whether one access can move each pack of N elements of `x`. A pack may run on into the next rows of a narrow
  /// matrix that has no gaps.
  template <int N, class T>
  WEFT_DEVICE WEFT_INLINE bool packs(const strided<T>& x) const {
    if (reinterpret_cast<std::uintptr_t>(&x(row0, col0)) % (N * sizeof(T)) != 0) return false;
    if (N == 1) return true;
    if (x.col_stride != 1) return false;
    if (N <= 4 || N <= width()) return cols % N == 0 && (rows == 1 || x.row_stride % N == 0);
    return cols == width() && x.row_stride == cols && end() % N == 0;
  }
};

/// The tile in the given place when `shape` is cut into tiles of 2^`height_bits` x 2^`width_bits`.
WEFT_DEVICE WEFT_INLINE window window_of(extent shape, index tile_row, index tile_col, int height_bits,
                                         int width_bits) {
  const index row0 = tile_row << height_bits;
  const index col0 = tile_col << width_bits;
  return {row0, col0, static_cast<int>(min_of(shape.rows - row0, index{1} << height_bits)),
          static_cast<int>(min_of(shape.cols - col0, index{1} << width_bits)), width_bits};
}

/// One thread's Packs packs of N neighbouring elements. The block's threads take packs in turn.
template <int N, int Packs, int Threads>
struct patch {
  static constexpr int pack = N;
  static constexpr int packs = Packs;
  static constexpr int size = N * Packs;

  window tile;
  int first;

  // Each of these takes the number of an element within the patch.
  WEFT_DEVICE WEFT_INLINE int number(int i) const { return first + i / N * N * Threads + i % N; }
  WEFT_DEVICE WEFT_INLINE int row(int i) const {
    return tile.row_of(number(i - i % N)) + (N > 4 ? tile.row_of(i % N) : 0);
  }
  WEFT_DEVICE WEFT_INLINE int col(int i) const {
    return tile.col_of(number(i - i % N)) + (N > 4 ? tile.col_of(i % N) : i % N);
  }
  WEFT_DEVICE WEFT_INLINE bool holds(int i) const { return row(i) < tile.rows && col(i) < tile.cols; }

  template <class X>
  WEFT_DEVICE WEFT_INLINE decltype(auto) of(const X& x, int i) const {
    return x(tile.row0 + row(i), tile.col0 + col(i));
  }

  template <class T>
  WEFT_DEVICE WEFT_INLINE T& of(const strided<T>& x, int i) const {
    return (&x(tile.row0, tile.col0))[row(i) * x.row_stride + col(i) * x.col_stride];
  }
};

/// The size of the widest element that reading X touches.
template <class X>
inline constexpr std::size_t widest_element = sizeof(typename X::value_type);
template <class F, class... Xs>
inline constexpr std::size_t widest_element<mapped_access<F, Xs...>> =
    std::max({sizeof(typename mapped_access<F, Xs...>::value_type), widest_element<Xs>...});

/// How many elements a pack has when X is read and T is written.
template <class X, class T>
inline constexpr int pack_size =
    std::min(per_16_bytes<T>, static_cast<int>(std::bit_floor(std::max<std::size_t>(1, 16 / widest_element<X>))));

/// Sets the `values` that the patch holds, and leaves the others unset.
template <class Block, class X, class Patch, class T>
WEFT_DEVICE WEFT_INLINE void read_patch(Block& block, const X& x, const Patch& part, slots<T, Patch::size>& values) {
  constexpr int n = Patch::pack;
  if constexpr (is_strided<X> && n > 1 && per_16_bytes<T> >= n) {
    // Each branch covers the whole patch, so that all its loads are in flight together.
    if (part.tile.template packs<n>(x)) {
      WEFT_UNROLL
      for (int i = 0; i < Patch::size; i += n) {
        if (part.holds(i)) block.template load_wide<T, n>(&values[i], &part.of(x, i));
      }
      return;
    }
    if (x.col_stride == 0 && (n <= 4 || n <= part.tile.width())) {
      WEFT_UNROLL
      for (int i = 0; i < Patch::size; i += n) {
        if (!part.holds(i)) continue;
        const T repeated = part.of(x, i);
        WEFT_UNROLL
        for (int j = 0; j < n; ++j) values[i + j] = repeated;
      }
      return;
    }
  }
  WEFT_UNROLL
  for (int i = 0; i < Patch::size; ++i) {
    if (part.holds(i)) values[i] = part.of(x, i);
  }
}

template <class Block, class F, class Patch, class T, class... Operands>
WEFT_DEVICE WEFT_INLINE void map_patch(Block& /*block*/, const F& f, const access_list<>& /*none*/, const Patch& part,
                                       slots<T, Patch::size>& values, const Operands&... operands) {
  WEFT_UNROLL
  for (int i = 0; i < Patch::size; ++i) {
    if (part.holds(i)) values[i] = f(operands[i]...);
  }
}

/// Reads every operand before `f` waits for any.
template <class Block, class F, class X, class... Rest, class Patch, class T, class... Operands>
WEFT_DEVICE WEFT_INLINE void map_patch(Block& block, const F& f, const access_list<X, Rest...>& xs, const Patch& part,
                                       slots<T, Patch::size>& values, const Operands&... operands) {
  slots<typename X::value_type, Patch::size> next;
  read_patch(block, xs.first, part, next);
  map_patch(block, f, xs.rest, part, values, operands..., next);
}

template <class Block, class F, class... Xs, class Patch, class T>
WEFT_DEVICE WEFT_INLINE void read_patch(Block& block, const mapped_access<F, Xs...>& x, const Patch& part,
                                        slots<T, Patch::size>& values) {
  map_patch(block, x.f, x.xs, part, values);
}

/// Converts the pack that starts at `values` and writes it to `to` in one access.
template <int N, class Block, class To, class T>
WEFT_DEVICE WEFT_INLINE void store_converted(Block& block, To* to, const T* values) {
  slots<To, N> pack;
  WEFT_UNROLL
  for (int j = 0; j < N; ++j) pack[j] = convert<To>(values[j]);
  block.template store_wide<To, N>(to, pack.values);
}

/// Converts the `values` that the patch holds into `to`.
template <class Block, class To, class Patch, class T>
WEFT_DEVICE WEFT_INLINE void write_patch(Block& block, const To& to, const Patch& part,
                                         const slots<T, Patch::size>& values) {
  constexpr int n = Patch::pack;
  if constexpr (is_strided<To> && n > 1) {
    if (part.tile.template packs<n>(to)) {
      WEFT_UNROLL
      for (int i = 0; i < Patch::size; i += n) {
        if (part.holds(i)) store_converted<n>(block, &part.of(to, i), &values[i]);
      }
      return;
    }
  }
  WEFT_UNROLL
  for (int i = 0; i < Patch::size; ++i) {
    if (part.holds(i)) part.of(to, i) = convert<typename To::value_type>(values[i]);
  }
}

}  // namespace weft::detail

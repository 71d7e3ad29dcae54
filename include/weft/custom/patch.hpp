// Reads a thread's share of a tile from any accessor into registers, 16 bytes at a time wherever the memory allows.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "weft/block/launch.hpp"
#include "weft/core/maybe.hpp"
#include "weft/views/oriented.hpp"

namespace weft::detail {

/// No tile is narrower than 2^this, so a pack of up to four elements lies within a row.
inline constexpr int least_width_bits = 2;

/// `x`, which nvcc must now keep. It would otherwise work the value out again at each use, to save a register.
WEFT_DEVICE WEFT_INLINE int settled(int x) {
#ifdef __CUDA_ARCH__
  asm("" : "+r"(x));
#endif
  return x;
}

/// settled() for a pointer to device memory.
template <class T>
WEFT_DEVICE WEFT_INLINE T* settled(T* x) {
#ifdef __CUDA_ARCH__
  const void* address = x;  // nvcc fails on __isGlobal of a pointer to some structs.
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  x = static_cast<T*>(const_cast<void*>(address));
#endif
  return x;
}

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
  WEFT_DEVICE WEFT_INLINE bool holds(int n) const { return n < end() && col_of(n) < cols; }

  /// `x` with the tile's corner as its origin.
  template <class T>
  WEFT_DEVICE WEFT_INLINE strided<T> of(const strided<T>& x) const {
    return {settled(&x(row0, col0)), x.row_stride, x.col_stride};
  }

  /// Element n of what of() returned. If N is more than 1, the columns must be neighbours.
  template <int N, class T>
  WEFT_DEVICE WEFT_INLINE T& at(const strided<T>& x, int n) const {
    const index row = static_cast<unsigned>(row_of(n));  // Unsigned factors take fewer instructions.
    const index col = static_cast<unsigned>(col_of(n));
    return x.data[row * x.row_stride + (N > 1 ? col : col * x.col_stride)];
  }

  /// Whether one access can move each pack of N elements of what of() returned. A pack may run on into the next rows
  /// of a narrow matrix that has no gaps.
  template <int N, class T>
  WEFT_DEVICE WEFT_INLINE bool packs(const strided<T>& x) const {
    if (reinterpret_cast<std::uintptr_t>(x.data) % (N * sizeof(T)) != 0) return false;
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
  return {row0, col0, settled(static_cast<int>(min_of(shape.rows - row0, index{1} << height_bits))),
          settled(static_cast<int>(min_of(shape.cols - col0, index{1} << width_bits))), width_bits};
}

/// One thread's Packs packs of N neighbouring elements. The block's threads take packs in turn. The tile's rows must
/// be whole packs, and what is read or written must be packable<N>.
template <int N, int Packs, int Threads>
struct patch {
  static constexpr int pack = N;
  static constexpr int size = N * Packs;

  window tile;
  int first;

  /// Calls `f(i, n)` for each pack within the matrix, which starts at element i of the patch and n of the tile.
  template <class F>
  WEFT_DEVICE WEFT_INLINE void for_each(const F& f) const {
    WEFT_UNROLL
    for (int i = 0; i < size; i += N) {
      if (tile.holds(first + i * Threads)) f(i, first + i * Threads);
    }
  }
};

/// The size of the widest element that reading X touches. A computed value of up to 4 bytes takes one register
/// whatever its size, so it does not count.
template <class X>
inline constexpr std::size_t widest_element = sizeof(typename X::value_type);
template <class F, class... Xs>
inline constexpr std::size_t widest_element<mapped_access<F, Xs...>> = std::max(
    {sizeof(typename mapped_access<F, Xs...>::value_type) > 4 ? sizeof(typename mapped_access<F, Xs...>::value_type)
                                                              : 1,
     widest_element<Xs>...});

/// How many elements a pack has when X is read and T is written.
template <class X, class T>
inline constexpr int pack_size =
    std::min(per_16_bytes<T>, static_cast<int>(std::bit_floor(std::max<std::size_t>(1, 16 / widest_element<X>))));

/// Whether `x` can be read in packs of N that start at multiples of N. The row stride of `one_row` does not matter.
template <int N, class X>
WEFT_HOST_DEVICE bool packable(const X& /*x*/, bool /*one_row*/) {
  return true;
}

template <int N, class T>
WEFT_HOST_DEVICE bool packable(const strided<T>& x, bool one_row) {
  if (x.col_stride == 0 || per_16_bytes<T> < N) return true;
  return x.col_stride == 1 && (one_row || x.row_stride % N == 0) &&
         reinterpret_cast<std::uintptr_t>(x.data) % (N * sizeof(T)) == 0;
}

template <int N, class X, class... Rest>
WEFT_HOST_DEVICE bool packable(const access_list<X, Rest...>& xs, bool one_row) {
  return packable<N>(xs.first, one_row) && packable<N>(xs.rest, one_row);
}

template <int N, class F, class... Xs>
WEFT_HOST_DEVICE bool packable(const mapped_access<F, Xs...>& x, bool one_row) {
  return packable<N>(x.xs, one_row);
}

/// Sets the `values` that lie within the matrix. The others are blank: left unset, they would seem to the compiler to
/// hold what the last round of a loop put there, and keep their registers throughout.
template <class Block, class X, class Patch, class T>
WEFT_DEVICE WEFT_INLINE void read_patch(Block& block, const X& x, const Patch& part, slots<T, Patch::size>& values) {
  constexpr int pack = Patch::pack;
  const window& tile = part.tile;
  make_blank(values);
  if constexpr (is_strided<X> && per_16_bytes<T> >= pack) {
    const X corner = tile.of(x);
    // Each branch covers the whole patch, so that all its loads are in flight together.
    if (pack == 1 || x.col_stride != 0) {
      part.for_each([&](int i, int n) { block.template load_wide<T, pack>(&values[i], &tile.at<pack>(corner, n)); });
    } else {
      part.for_each([&](int i, int n) { values[i] = corner(tile.row_of(n), 0); });
      part.for_each([&](int i, int /*n*/) {
        WEFT_UNROLL
        for (int j = 1; j < pack; ++j) values[i + j] = values[i];
      });
    }
  } else {
    part.for_each([&](int i, int n) {
      WEFT_UNROLL
      for (int j = 0; j < pack; ++j) values[i + j] = x(tile.row0 + tile.row_of(n), tile.col0 + tile.col_of(n) + j);
    });
  }
}

template <class Block, class F, class Patch, class T, class... Operands>
WEFT_DEVICE WEFT_INLINE void map_patch(Block& /*block*/, const F& f, const access_list<>& /*none*/, const Patch& part,
                                       slots<T, Patch::size>& values, const Operands&... operands) {
  make_blank(values);
  part.for_each([&](int i, int /*n*/) {
    WEFT_UNROLL
    for (int j = i; j < i + Patch::pack; ++j) values[j] = f(operands[j]...);
  });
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

}  // namespace weft::detail

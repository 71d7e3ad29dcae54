// The part of a matrix that one block works on.
#pragma once

#include "weft/detail/device/access/strided.hpp"
#include "weft/detail/device/opaque.hpp"

namespace weft::detail {

/// No tile is narrower than 2^this, so a pack of up to four elements lies within a row.
inline constexpr int least_width_bits = 2;

/// Device memory is written in sectors. One that is written in part is read first, even if the rest follows at once.
inline constexpr int sector_bytes = on_gpu ? 32 : 16;

/// A tile of a matrix. Its elements are numbered row by row as if it were 2^`width_bits` wide, so that a number gives
/// a row and a column with no division.
struct window {
  index row0;
  index col0;
  int rows;  ///< How many lie within the matrix; `cols` likewise.
  int cols;
  int width_bits;
  extent whole;  ///< The matrix.

  WEFT_DEVICE WEFT_INLINE int width() const { return 1 << width_bits; }
  WEFT_DEVICE WEFT_INLINE int number_of(int row, int col) const { return (row << width_bits) + col; }
  WEFT_DEVICE WEFT_INLINE int row_of(int n) const { return n >> width_bits; }
  WEFT_DEVICE WEFT_INLINE int col_of(int n) const { return n & (width() - 1); }
  WEFT_DEVICE WEFT_INLINE int end() const { return rows << width_bits; }
  WEFT_DEVICE WEFT_INLINE bool holds(int n) const { return n < end() && col_of(n) < cols; }

  /// `x` with the tile's corner as its origin.
  template <class T>
  WEFT_DEVICE WEFT_INLINE strided<T> of(const strided<T>& x) const {
    return {kept(&x(row0, col0)), x.row_stride, x.col_stride};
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
  return {row0,
          col0,
          kept(static_cast<int>(min_of(shape.rows - row0, index{1} << height_bits))),
          kept(static_cast<int>(min_of(shape.cols - col0, index{1} << width_bits))),
          width_bits,
          shape};
}

}  // namespace weft::detail

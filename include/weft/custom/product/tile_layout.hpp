// The index arithmetic of the tiled product: which tile a block takes, and which outputs a thread.
#pragma once

#include "weft/block/context.hpp"

namespace weft::detail {

/// Where a thread's outputs lie in its block's tile. They come in runs of 16 bytes, with the runs of neighbouring
/// lanes side by side, so that a warp reads each step's operands in wide loads with no bank conflict.
template <class Tuning, class Left, class Right>
struct patch_layout {
  static constexpr int tile_rows = Tuning::is.rows;
  static constexpr int tile_cols = Tuning::is.cols;
  static constexpr int rows = Tuning::is.thread_rows;
  static constexpr int cols = Tuning::is.thread_cols;
  static constexpr int row_run = min_of(rows, per_16_bytes<Left>);
  static constexpr int col_run = min_of(cols, per_16_bytes<Right>);
  static constexpr int lane_cols = min_of(8, Tuning::is.cols / cols);
  static constexpr int lane_rows = warp_size / lane_cols;
  static constexpr int warp_cols = Tuning::is.cols / (cols * lane_cols);
  static_assert(Tuning::is.rows % (rows * lane_rows) == 0 && Tuning::is.cols % (cols * lane_cols) == 0,
                "warps must cover the tile");

  int first_row;
  int first_col;

  WEFT_DEVICE patch_layout(int warp, int lane)
      : first_row(warp / warp_cols * lane_rows * rows + lane / lane_cols * row_run),
        first_col(warp % warp_cols * lane_cols * cols + lane % lane_cols * col_run) {}

  // How far row i and column j of the patch are from its first.
  WEFT_HOST_DEVICE static constexpr int row(int i) { return i / row_run * row_run * lane_rows + i % row_run; }
  WEFT_HOST_DEVICE static constexpr int col(int j) { return j / col_run * col_run * lane_cols + j % col_run; }
};

struct tile_corner {
  index row;
  index col;
};

/// A block's share of a product. A tile that would cross the far edge is moved back to end there, so that its loads
/// need no guards; `skip_rows` and `skip_cols` count what it then shares with its neighbour, and must not store.
struct tile_place {
  index row;
  index col;
  int skip_rows;
  int skip_cols;
};

/// The Rows x Cols tiles of an m x n output. No card could hold an output of 2^32 tiles, so they count in 32 bits,
/// which divide much the quicker.
template <int Rows, int Cols>
struct tile_order {
  /// Tiles are taken in bands of 8 rows, column by column, so that blocks that run together share operands in L2.
  static constexpr unsigned band = 8;

  /// Past this the size of a band would wrap. So wide an output is one band, in which `across` places no tile.
  static constexpr index most_across = largest<unsigned> / band;

  unsigned down;
  unsigned across;

  constexpr tile_order(index m, index n)
      : down(static_cast<unsigned>(ceil_div(m, Rows))),
        across(static_cast<unsigned>(min_of(ceil_div(n, Cols), most_across))) {}

  static constexpr index count_in(index m, index n) { return ceil_div(m, Rows) * ceil_div(n, Cols); }

  /// count_in(), for an output of no more than `most_across` tiles to a row.
  WEFT_HOST_DEVICE constexpr unsigned count() const { return down * across; }

  WEFT_HOST_DEVICE constexpr tile_corner corner(unsigned number) const {
    const unsigned top = number / (band * across) * band;
    const unsigned within = number - top * across;
    const unsigned height = min_of(band, down - top);
    return {index{top + within % height} * Rows, index{within / height} * Cols};
  }

  WEFT_HOST_DEVICE constexpr tile_place place(unsigned number, index m, index n) const {
    const auto [row, col] = corner(number);
    const index moved_row = max_of<index>(0, min_of(row, m - Rows));
    const index moved_col = max_of<index>(0, min_of(col, n - Cols));
    return {moved_row, moved_col, static_cast<int>(row - moved_row), static_cast<int>(col - moved_col)};
  }
};

}  // namespace weft::detail

// The kernel behind correlate.
#pragma once

#include "weft/block/tile.hpp"
#include "weft/custom/load/patch.hpp"
#include "weft/detail/device/correlation.hpp"

namespace weft::detail {

/// A block stages its tile of the input with a margin, for one chunk of the weights after another. Each thread sums a
/// run down one column, so that an element in a register serves a whole column of weights.
template <class Job>
struct correlate_kernel {
  using sum = typename Job::sum;
  static constexpr int width = on_gpu ? 128 : 16;
  static constexpr int threads = on_gpu ? 256 : 32;
  static constexpr int each = on_gpu ? (sizeof(sum) > 8 ? 4 : 64 / max_of<int>(sizeof(sum), 4)) : 4;
  static constexpr int height = threads / width * each;
  static constexpr int chunk_rows = on_gpu ? 9 : 3;
  static constexpr int chunk_cols = on_gpu ? 14 : 4;
  static constexpr int pitch = width + chunk_cols - 1;
  static constexpr int resident_blocks = 4;
  struct shared {
    tile<sum, height + chunk_rows - 1, pitch> staged;
    tile<sum, chunk_cols, chunk_rows> weights;  ///< Transposed, and padded with zeros.
  };

  Job job;
  bool folded;  ///< The input and the weights have one row, and a tile's rows are neighbouring parts of it.

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const index row0 = block.block_row() * height;
    const index col0 = block.block_col() * (folded ? width * height : width);
    const int col = block.thread() % width;
    const int row = block.thread() / width * each;
    slots<sum, each> sums;
    WEFT_UNROLL
    for (int k = 0; k < each; ++k) sums[k] = sum{};

    WEFT_ROLLED
    for (index i = 0; i < job.reach.rows; i += chunk_rows) {
      WEFT_ROLLED
      for (index j = 0; j < job.reach.cols; j += chunk_cols) {
        const int rows = static_cast<int>(min_of<index>(job.reach.rows - i, chunk_rows));
        const int cols = static_cast<int>(min_of<index>(job.reach.cols - j, chunk_cols));
        if (i + j > 0) block.sync();
        stage(block, s, row0 + i - job.reach.rows / 2, col0 + j - job.reach.cols / 2, height + rows - 1, cols - 1);
        for (int n = block.thread(); n < chunk_rows * cols; n += threads) {
          const int down = n % chunk_rows;
          s.weights(n / chunk_rows, down) =
              down < rows ? convert<sum>(job.weights(i + down, j + n / chunk_rows)) : sum{};
        }
        block.wait_for_copies();
        block.sync();
        WEFT_ROLLED
        for (int across = 0; across < cols; ++across)
          add_column(&s.staged(row, col + across), &s.weights(across, 0), rows, sums);
      }
    }

    const index first_row = folded ? 0 : row0 + row;
    const index first_col = col0 + col + (folded ? row * width : 0);
    if (first_row >= job.shape.rows || first_col >= job.shape.cols) return;
    const index left = folded ? ceil_div(job.shape.cols - first_col, width) : job.shape.rows - first_row;
    const patch<1, each> own{first_row, first_col, folded ? 0 : 1, folded ? width : 0,
                             static_cast<int>(min_of<index>(left, each))};
    auto places = own.in(job.to);
    own.for_each_in(places, [&]<class Out>(int k, Out* to) { *to = convert<Out>(sums[k]); });
  }

 private:
  /// A weight of 0 leaves its element out, even a NaN.
  WEFT_DEVICE WEFT_INLINE static void add_column(const sum* column, const sum* weights, int rows,
                                                 slots<sum, each>& sums) {
    slots<sum, each + chunk_rows - 1> held;
    WEFT_UNROLL
    for (int k = 0; k < each - 1; ++k) held[k] = column[k * pitch];
    WEFT_UNROLL
    for (int down = 0; down < chunk_rows; ++down) {
      if (down > 0 && down >= rows) return;
      held[each - 1 + down] = column[(each - 1 + down) * pitch];
      const sum weight = weights[down];
      if (weight == sum{}) continue;
      WEFT_UNROLL
      for (int k = 0; k < each; ++k) add_weighted(sums[k], weight, held[k + down]);
    }
  }

  /// Stages `rows` rows from a corner, each with a margin on the right.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void stage(Block& block, shared& s, index top, index left, int rows, int margin) const {
    constexpr int step = threads / width;
    constexpr int margin_lanes = std::bit_ceil(unsigned{chunk_cols - 1});
    const int row_step = folded ? 0 : 1;
    const int col_step = folded ? width : 0;
    const auto stage_column = [&](int row, int col, int apart) {
      if (row >= rows) return;
      const int count = (rows - 1 - row) / apart + 1;
      patch<1, 8> part{top + row * row_step, left + col + row * col_step, apart * row_step, apart * col_step, count};
      stage_down(block, part, &s.staged(row, col), apart * pitch);
    };
    stage_column(block.thread() / width, block.thread() % width, step);
    if (block.thread() % margin_lanes < margin) {
      stage_column(block.thread() / margin_lanes, width + block.thread() % margin_lanes, threads / margin_lanes);
    }
  }

  /// Stages all `part.count` elements, `apart` from each other.
  template <class Block, class Patch>
  WEFT_DEVICE WEFT_INLINE void stage_down(Block& block, Patch part, sum* to, int apart) const {
    const auto advance = [&](int count) {
      part.count -= count;
      part.row += count * part.row_step;
      part.col += count * part.col_step;
      to += count * apart;
    };
    const int steps = part.count - 1;
    if ((part.row | part.col) < 0 || part.row + steps * part.row_step >= job.shape.rows ||
        part.col + steps * part.col_step >= job.shape.cols) {
      WEFT_ROLLED
      for (; part.count > 0; advance(1)) *to = read_padded(job, part.row, part.col);
    } else if constexpr (std::same_as<decltype(job.from), strided<const sum>> && std::is_arithmetic_v<sum> &&
                         sizeof(sum) >= 4) {
      cursor<const sum> from = part.in(job.from);
      for (int k = 0; k < part.count; ++k) block.copy_async(to + k * apart, from.take());
    } else {
      WEFT_ROLLED
      for (; part.count > 0; advance(Patch::packs))
        copy_patch<sum>(block, job.from, part, [&](int p) { return to + p * apart; });
    }
  }
};

}  // namespace weft::detail

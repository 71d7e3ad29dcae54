// What comes before or after the tasks that share a tile. Integers are added to a cleared output. Floats would then
// depend on the order in which the tasks end, so each leaves its share apart, and those are merged.
#pragma once

#include "weft/block/context.hpp"
#include "weft/custom/tensor/work.hpp"

namespace weft::detail::tensor {

/// Zeros the shared tiles of the output, a strip of rows at a time.
template <class Out, int Threads>
struct clearing {
  static constexpr unsigned strips = 16;
  static constexpr int rows = cluster_tile / strips;

  strided<Out> c;
  index m;
  index n;
  schedule tasks;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, unsigned number) const {
    const task tile = tasks.at(tasks.first_shared() + number / strips);
    const index first = tile.row + number % strips * rows;
    for (index col = tile.col + block.thread(); col < min_of(n, tile.col + cluster_tile); col += Threads) {
      for (index row = first; row < min_of(m, first + rows); ++row) c(row, col) = convert<Out>(0);
    }
  }
};

/// Sums the shares of each tile in the order of k. A block takes a strip of rows.
template <class Method>
struct share_merging {
  static constexpr int threads = on_gpu ? cluster_tile : 32;
  static constexpr unsigned strips = 32;
  static constexpr int rows = cluster_tile / strips;

  work<Method> in;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const auto number = static_cast<unsigned>(block.number());
    const task tile = in.tasks.at(in.tasks.first_shared() + number / strips);
    const index first = tile.row + number % strips * rows;
    if (first >= in.blocks.m || in.method.rounds(in.found) == 0) return;
    const auto last = static_cast<int>(min_of<index>(rows, in.blocks.m - first)) - 1;
    for (int col = block.thread(); col < min_of<index>(cluster_tile, in.blocks.n - tile.col); col += threads) {
      slots<float, rows> sums;
      WEFT_UNROLL
      for (int row = 0; row < rows; ++row) sums[row] = in.adds ? in.c(first + min_of(row, last), tile.col + col) : 0;
      for (unsigned share = tile.share; share < in.tasks.shares(); share += in.tasks.shared_tiles()) {
        const float* const from = in.share_at(share, static_cast<int>(first - tile.row), col);
        WEFT_UNROLL
        for (int row = 0; row < rows; ++row) sums[row] += from[min_of(row, last) * cluster_tile];
      }
      WEFT_UNROLL
      for (int row = 0; row < rows; ++row) {
        if (row <= last) in.c(first + row, tile.col + col) = sums[row];
      }
    }
  }
};

}  // namespace weft::detail::tensor

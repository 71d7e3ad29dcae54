// How many blocks a kernel has, and how many threads each.
#pragma once

#include "weft/core/config.hpp"

namespace weft {

/// `rows` x `cols` blocks, each of ThreadRows x ThreadCols threads.
template <int ThreadRows, int ThreadCols>
struct grid {
  static constexpr int thread_rows = ThreadRows;
  static constexpr int thread_cols = ThreadCols;
  static constexpr int threads = ThreadRows * ThreadCols;
  static_assert(ThreadRows > 0 && ThreadCols > 0 && threads <= 1024, "weft: a block has from 1 to 1024 threads");

  index rows;
  index cols;
};

/// `rows` x `cols` blocks of Threads threads.
template <int Threads>
grid<1, Threads> blocks(index rows, index cols) {
  return {rows, cols};
}

/// `count` blocks of Threads threads.
template <int Threads>
grid<1, Threads> blocks(index count) {
  return {1, count};
}

}  // namespace weft

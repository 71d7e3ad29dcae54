// The tiled product's tuning table, measured on an H200, and the estimate that chooses from it.
#pragma once

#include <algorithm>
#include <cstddef>

#include "weft/detail/device/jobs.hpp"

namespace weft::detail {

/// A block computes `rows` x `cols` outputs, `depth` of k at a time; a thread keeps `thread_rows` x `thread_cols`.
struct tiling {
  int rows;
  int cols;
  int depth;
  int thread_rows;
  int thread_cols;
  int resident_blocks;  ///< Registers are rationed so that this many blocks fit on a multiprocessor.
  double alone;         ///< Nanoseconds for each step of k when a block has a multiprocessor to itself.
  double rate;          ///< Multiply-adds in a nanosecond on a full multiprocessor.

  WEFT_HOST_DEVICE constexpr int threads() const { return rows / thread_rows * (cols / thread_cols); }
};

namespace tilings {

#define WEFT_TILING(label, ...)                                      \
  struct label {                                                     \
    static constexpr const char* name = "tiled kernel (" #label ")"; \
    static constexpr tiling is{__VA_ARGS__};                         \
  }

// clang-format off
//                    ---- block ----   - thread -  resi-
//                    rows  cols depth  rows  cols  dent  alone  rate

// 8 x 8 outputs a thread. Fewer leave the multipliers waiting on shared memory. With 16 x 8, either the unrolled slice
// outgrows the instruction cache or, at half the depth, the barriers cost more than the saved loads.
WEFT_TILING(large,     128,  128,   16,    8,    8,    2,    96,  183);
WEFT_TILING(medium,     64,   64,   16,    8,    8,    4,    55,  160);
// Small outputs need small tiles to fill the card, and deep slices to wait for memory less often.
WEFT_TILING(small,      32,   32,   32,    4,    2,    4,    17,   80);
WEFT_TILING(tiny,       16,   16,   32,    2,    2,    1,    11,   47);
WEFT_TILING(tall,      128,   16,   32,    4,    4,    4,    32,   83);
WEFT_TILING(wide,       16,  128,   32,    4,    4,    4,    32,   83);
// For a long k, which is split among blocks.
WEFT_TILING(deep,       64,   64,   32,    8,    4,    4,    33,  145);

// Values of 8 and 16 bytes take more registers and shared memory each.
WEFT_TILING(large_8,   128,   64,    8,    8,    8,    2,   105,   92);
WEFT_TILING(small_8,    32,   32,   32,    4,    2,    4,    25,   44);
WEFT_TILING(deep_8,     64,   64,   16,    4,    4,    2,    68,   63);
WEFT_TILING(small_16,   32,   32,    8,    4,    2,    1,    45,   40);
WEFT_TILING(bulky,       8,    8,    8,    1,    1,    1,    45,    4);

// One warp, since a barrier among host threads costs microseconds for each of them.
WEFT_TILING(host,       32,   32,   32,    8,    4,    1,   100,   10);
// clang-format on

#undef WEFT_TILING

}  // namespace tilings

/// The tilings that one instance of the product is compiled with: `Split` for pieces of k, and the rest for all of it.
template <class Split, class... Whole>
struct tiling_set {};

/// Each tiling costs about a second of build time, so only the common products get them all.
template <std::size_t Bytes, int Cost, bool Common>
constexpr auto tilings_for() {
  using namespace tilings;
  if constexpr (Bytes > 16) {
    return tiling_set<bulky, bulky>{};
  } else if constexpr (!on_gpu) {
    return tiling_set<host, host>{};
  } else if constexpr (Bytes > 8 || Cost > 8) {
    return tiling_set<small_16, small_16>{};
  } else if constexpr (Bytes > 4) {
    return tiling_set<deep_8, small_8, large_8>{};
  } else if constexpr (Common) {
    return tiling_set<deep, tiny, small, medium, large, tall, wide>{};
  } else {
    return tiling_set<deep, small, large>{};
  }
}

/// About how many nanoseconds a product takes on this tiling with k in `pieces`, when a step costs `cost`.
constexpr double estimate(const tiling& t, product_shape shape, int cost, int multiprocessors, index pieces = 1) {
  constexpr double multipliers = 230;  // The most float multiply-adds in a nanosecond.
  const index blocks = ceil_div(shape.m, t.rows) * ceil_div(shape.n, t.cols) * pieces;
  const double shared = static_cast<double>(ceil_div(blocks, multiprocessors) * t.rows * t.cols);
  const double step = std::max(t.alone, shared / std::min(t.rate, multipliers / cost));
  const double product = step * static_cast<double>(ceil_div(shape.k, pieces) + t.depth);
  if (pieces == 1) return product;
  constexpr double second_launch = 4000;
  constexpr double sums_in_a_nanosecond = 250;  // Written and read back.
  return product + second_launch + static_cast<double>(shape.m * shape.n * pieces) / sums_in_a_nanosecond;
}

/// The length of the pieces of k that fill the card, in whole slices.
constexpr index piece_length_for(const tiling& t, product_shape shape, int multiprocessors) {
  const index tiles = ceil_div(shape.m, t.rows) * ceil_div(shape.n, t.cols);
  const index pieces = std::max<index>(1, 4 * index{multiprocessors} / tiles);
  return std::max<index>(2, ceil_div(ceil_div(shape.k, pieces), t.depth)) * t.depth;
}

}  // namespace weft::detail

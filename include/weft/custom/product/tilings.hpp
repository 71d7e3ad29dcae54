// The tilings of the tiled product. detail/dispatch/tuning.hpp has their speeds.
#pragma once

#include "weft/core/config.hpp"

namespace weft::detail {

/// A block computes `rows` x `cols` outputs, `depth` of k at a time; a thread keeps `thread_rows` x `thread_cols`.
struct tiling {
  int rows;
  int cols;
  int depth;
  int thread_rows;
  int thread_cols;
  int resident_blocks;  ///< Registers are rationed so that this many blocks fit on a multiprocessor.

  WEFT_HOST_DEVICE constexpr int threads() const { return rows / thread_rows * (cols / thread_cols); }
};

namespace tilings {

#define WEFT_TILING(label, ...)                                      \
  struct label {                                                     \
    static constexpr const char* name = "tiled kernel (" #label ")"; \
    static constexpr tiling is{__VA_ARGS__};                         \
    template <class Speeds>                                          \
    static constexpr auto speed_in(const Speeds& all) {              \
      return all.label;                                              \
    }                                                                \
  }

// clang-format off
//                    ---- block ----   - thread -  resi-
//                    rows  cols depth  rows  cols  dent

// 8 x 8 outputs a thread. Fewer leave the multipliers waiting on shared memory. With 16 x 8, either the unrolled slice
// outgrows the instruction cache or, at half the depth, the barriers cost more than the saved loads.
WEFT_TILING(large,     128,  128,   16,    8,    8,    2);
WEFT_TILING(medium,     64,   64,   16,    8,    8,    4);
// Small outputs need small tiles to fill the card, and deep slices to wait for memory less often.
WEFT_TILING(small,      32,   32,   32,    4,    2,    4);
WEFT_TILING(tiny,       16,   16,   32,    2,    2,    1);
WEFT_TILING(tall,      128,   16,   32,    4,    4,    4);
WEFT_TILING(wide,       16,  128,   32,    4,    4,    4);
// For a long k, which is split among blocks.
WEFT_TILING(deep,       64,   64,   32,    8,    4,    4);

// Values of 8 and 16 bytes take more registers and shared memory each.
WEFT_TILING(large_8,   128,   64,    8,    8,    8,    2);
WEFT_TILING(small_8,    32,   32,   32,    4,    2,    4);
WEFT_TILING(deep_8,     64,   64,   16,    4,    4,    2);
WEFT_TILING(small_16,   32,   32,    8,    4,    2,    1);
WEFT_TILING(bulky,       8,    8,    8,    1,    1,    1);

// One warp, since a barrier among host threads costs microseconds for each of them.
WEFT_TILING(host,       32,   32,   32,    8,    4,    1);
// clang-format on

#undef WEFT_TILING

}  // namespace tilings
}  // namespace weft::detail

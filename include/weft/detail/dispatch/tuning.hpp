// The speeds from which Weft estimates the quickest path, with one table for each architecture that was measured.
// Times are in nanoseconds.
#pragma once

#include "weft/detail/runtime/call.hpp"

namespace weft::detail {

struct tiling_speed {
  double alone;  ///< For each step of k, when a block has a multiprocessor to itself.
  double rate;   ///< Multiply-adds in a nanosecond on a full multiprocessor.
};

/// Of the tiled product, whose tilings custom/product/tilings.hpp defines.
struct tiled_speeds {
  tiling_speed large, medium, small, tiny, tall, wide, deep, large_8, small_8, deep_8, small_16, bulky, host;
  double peak_rate;      ///< The most float multiply-adds in a nanosecond on one multiprocessor.
  double second_launch;  ///< For the kernel that merges a split k.
  double merge_rate;     ///< Its partial sums in a nanosecond, written and read back.
};

struct blas_speed {
  double start;  ///< Beyond an empty kernel.
  double rate;   ///< Multiply-adds in a nanosecond on one multiprocessor.
};

/// cuBLAS's quickest kernels need rows aligned to 16 bytes and, for int8, both operands along k. Others never split k.
struct blas_speeds {
  blas_speed half, half_unaligned, int8, int8_unaligned, int8_unaligned_long_k, real32, real32_long_k, other;
  double store_rate;  ///< Bytes of output in a nanosecond.
};

struct tensor_speeds {
  double start;           ///< How much longer than an empty kernel the main loop takes to start and end.
  double each_launch;     ///< Of the packing, and of clearing the summaries.
  double pack_rate;       ///< Bytes read and written in a nanosecond.
  double slice;           ///< For a cluster to multiply one slice.
  double flush;           ///< For a cluster to flush its sums...
  double flush_per_byte;  ///< ...and more for each byte of an output element.
};

/// Of a search for nearest neighbours.
struct search_speeds {
  double start;           ///< For all the launches of a shortlist.
  double tile;            ///< For both passes over a tile...
  double tile_per_slice;  ///< ...and more for each slice of k.
  double row_slice;       ///< To pack or rerank one slice of one row.
  double insertion;       ///< To move one neighbour along a query's list.
  double direct_rate;     ///< Differences in a nanosecond with no shortlist.
};

struct tuning {
  int capability;  ///< Of the card that was measured, such as 90.
  tiled_speeds tiled;
  blas_speeds blas;
  tensor_speeds tensor;
  search_speeds search;
  int prefetched_bytes;  ///< How far ahead kernels read, for each multiprocessor. The L2 cache must hold it all.
};

/// In order of capability.
inline constexpr tuning tunings[] = {
    // Hopper, measured on an H200.
    {.capability = 90,
     .tiled = {.large{96, 183},
               .medium{55, 160},
               .small{17, 80},
               .tiny{11, 47},
               .tall{32, 83},
               .wide{32, 83},
               .deep{33, 145},
               .large_8{105, 92},
               .small_8{25, 44},
               .deep_8{68, 63},
               .small_16{45, 40},
               .bulky{45, 4},
               .host{100, 10},
               .peak_rate = 230,
               .second_launch = 4000,
               .merge_rate = 250},
     .blas = {.half{8700, 3000},
              .half_unaligned{8700, 550},
              .int8{8700, 5300},
              .int8_unaligned{17500, 450},
              .int8_unaligned_long_k{17500, 1},
              .real32{17500, 193},
              .real32_long_k{17500, 90},
              .other{10000, 220},
              .store_rate = 4000},
     .tensor =
         {.start = 4000, .each_launch = 3500, .pack_rate = 2500, .slice = 660, .flush = 1500, .flush_per_byte = 900},
     .search = {.start = 70000,
                .tile = 20,
                .tile_per_slice = 21,
                .row_slice = 0.25,
                .insertion = 0.006,
                .direct_rate = 12000},
     .prefetched_bytes = 124 << 10},
};

/// The table of the newest architecture that is no newer than the card, or else the oldest.
constexpr const tuning& tuning_for(int capability) {
  const tuning* best = tunings;
  for (const tuning& table : tunings) {
    if (table.capability <= capability) best = &table;
  }
  return *best;
}

inline const tuning& current_tuning() { return tuning_for(capability()); }

}  // namespace weft::detail

// Each architecture's speeds: Hopper's measured, and the others' derived from them.
#pragma once

#include "weft/detail/dispatch/speeds.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft::detail {

/// Measured on an H200 and an H100, which differ only in their memory.
inline constexpr tuning hopper_tuning{
    .capability = 90,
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
              .merge_rate = 250,
              .store_rate = 5000,
              .ragged_store_rate = 650,
              .half_cost = 1.45},
    .thin = {.start = 9000, .alone = 1800, .read_rate = 30, .rate = 160, .mma_rate = 600, .store_rate = 4},
    .fused = {.short_rate = 91,
              .short_alone = 9,
              .short_read = 3,
              .tiled_read = 27,
              .insertion = 1800,
              .insertion_per_kept = 100,
              .memory_rate = 3300,
              .top_k_start = 40000,
              .sort_rate = 110,
              .point_packing = 0.007,
              .reranking = 0.007,
              .further_pieces = 6.5e-6},
    .blas = {.half{6000, 3000},
             .half_unaligned{6000, 700},
             .int8{5500, 5300, 2},
             .int8_unaligned{5500, 1300, 1.4},
             .int8_across{6000, 870, 22},
             .real32{8000, 193},
             .real32_long_k{9000, 90},
             .other{9000, 220},
             .store_rate = 4000,
             .thin_rate = 130},
    .tensor = {.start = 4000, .each_launch = 3500, .pack_rate = 2500, .survey_step = 4.3},
    .wgmma = {.byte_slice = 660, .half_slice = 660, .flush = 1500, .flush_per_byte = 900},
    .mma = {.byte_slice = 1230, .half_slice = 1300, .flush = 1500, .flush_per_byte = 900},
    .search = {.start = 70000,
               .start_per_slice = 4000,
               .tile = 20,
               .row_slice = 0.25,
               .insertion = 0.006,
               .direct_rate = 12000,
               .scores_for_rerank = 1200,
               .few_start = 15000,
               .few_rate = 7000},
    .prefetched_bytes = 124 << 10};

/// A card as NVIDIA publishes it.
struct published_rates {
  int capability;
  int multiprocessors;
  double gigahertz;
  double floats;  ///< Multiply-adds in one cycle of one multiprocessor.
  double bytes;   ///< The same on its tensor cores, with no sparsity.
  double halves;  ///< Summed in float.
  double gigabytes_per_second;
  int cache_mebibytes;
};

/// Hopper's table, with each speed in proportion to the rate that bounds it. None of it is measured.
constexpr tuning in_proportion(const published_rates& card) {
  constexpr published_rates h200{90, 132, 1.755, 128, 4096, 2048, 4800, 50};
  const auto ratio = [&](double published_rates::* rate) {
    return card.*rate * card.gigahertz / (h200.*rate * h200.gigahertz);
  };
  const double floats = ratio(&published_rates::floats);
  const double bytes = ratio(&published_rates::bytes);
  const double halves = ratio(&published_rates::halves);
  const double memory = card.gigabytes_per_second / h200.gigabytes_per_second;
  const double size = static_cast<double>(card.multiprocessors) / h200.multiprocessors;
  tuning t = hopper_tuning;
  t.capability = card.capability;
  tiled_speeds& tiled = t.tiled;
  for (tiling_speed* s : {&tiled.large, &tiled.medium, &tiled.small, &tiled.tiny, &tiled.tall, &tiled.wide, &tiled.deep,
                          &tiled.large_8, &tiled.small_8, &tiled.deep_8, &tiled.small_16, &tiled.bulky}) {
    *s = {s->alone / floats, s->rate * floats};
  }
  tiled.peak_rate *= floats;
  for (double* rate : {&tiled.merge_rate, &tiled.store_rate, &tiled.ragged_store_rate}) *rate *= memory;
  for (blas_speed* s : {&t.blas.real32, &t.blas.real32_long_k, &t.blas.other, &t.blas.int8_across}) s->rate *= floats;
  t.blas.int8.rate *= bytes;
  t.blas.int8_unaligned.rate *= bytes;
  t.blas.half.rate *= halves;
  t.blas.half_unaligned.rate = min_of(t.blas.half_unaligned.rate, t.blas.half.rate);
  t.blas.store_rate *= memory;
  t.tensor.pack_rate *= memory;
  // On these cards mma.sync can reach the published rate. The loop is taken to get four fifths of what wgmma would.
  t.mma = {t.wgmma.byte_slice / bytes / 0.8, t.wgmma.half_slice / halves / 0.8, t.mma.flush,
           t.mma.flush_per_byte * size / memory};
  t.blas.thin_rate *= floats;
  t.thin.read_rate *= memory / size;
  t.thin.rate *= floats;
  t.thin.mma_rate *= bytes;
  t.fused.short_rate *= floats;
  t.fused.memory_rate *= memory;
  t.fused.sort_rate *= floats * size;
  t.search.few_rate *= floats * size;
  t.search.tile /= floats * size;
  t.search.row_slice /= memory;
  t.search.direct_rate *= floats * size;
  t.prefetched_bytes = min_of(t.prefetched_bytes, (card.cache_mebibytes << 20) / 3 / card.multiprocessors);
  return t;
}

/// In order of capability.
inline constexpr tuning tunings[] = {
    in_proportion({80, 108, 1.41, 64, 2048, 1024, 1555, 40}),   // A100
    in_proportion({86, 82, 1.70, 128, 1024, 256, 936, 6}),      // GeForce RTX 3090
    in_proportion({89, 128, 2.52, 128, 1024, 256, 1008, 72}),   // GeForce RTX 4090
    hopper_tuning,                                              // And the data-centre cards after it.
    in_proportion({120, 170, 2.41, 128, 1024, 256, 1792, 96}),  // GeForce RTX 5090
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

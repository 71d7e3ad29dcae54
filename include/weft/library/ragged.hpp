// Ragged lines under `library`. CUB's segmented primitives give each line to one block, or wait, and trust the offsets,
// so here thrust::for_each walks the tiles.
#pragma once

#include "weft/custom/ragged/ragged.hpp"
#include "weft/library/pipeline.hpp"

namespace weft::detail {

template <int Rank, class From, class Offsets, class Fold, class Sink>
void run_library(call& caller, const ragged_fold_job<Rank, From, Offsets, Fold, Sink>& job) {
  caller.took("thrust::for_each");
  fold_by_walks(caller, job, [&](index count, const auto& f) { for_each_index(caller, count, f); });
}

template <class From, class Offsets, class Sum, class Out, class Op>
void run_library(call& caller, const ragged_scan_job<From, Offsets, Sum, Out, Op>& job) {
  caller.took("thrust::for_each");
  using carry = carry_t<Sum, Op>;
  const tiled_path cut(caller, job.lines, walk_length(job.lines.elements + job.lines.count, 1));
  const tile_sums<carry> sums(caller, cut.tiles(), 1);
  scan_walk<From, Offsets, Sum, Out, Op> walk{job, cut.tiles(), carried_init(job), sums.tails(), nullptr};
  for_each_index(caller, cut.count(), walk);
  sums.climb(caller, operator_fold<carry, Op>{job.op}, scan_to_tile_end<carry, Op>{sums.others(), walk.init});
  walk.ends = sums.others();
  for_each_index(caller, cut.count(), walk);
}

template <class Offsets, class F, class Out>
void run_library(call& caller, const ragged_map_job<Offsets, F, Out>& job) {
  caller.took("thrust::for_each");
  const tiled_path cut(caller, job.lines, walk_length(job.lines.elements + job.lines.count, 1));
  for_each_index(caller, cut.count(), map_walk<Offsets, F, Out>{job, cut.tiles()});
}

}  // namespace weft::detail

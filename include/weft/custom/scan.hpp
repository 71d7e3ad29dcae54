// The scan kernel. A block carries each line's total from tile to tile. Where lines must be cut, the pieces' totals are
// found and scanned first: that reads the input twice, but no block waits for another, and runs repeat.
#pragma once

#include <algorithm>

#include "weft/custom/reduce.hpp"

namespace weft::detail {

namespace scan_tuning {
/// For when `usual_across` would leave too few blocks.
inline constexpr across_bytes narrow{on_gpu ? 128 : 16};
/// With fewer blocks than this for each multiprocessor, cutting the lines pays for the second read.
inline constexpr index least_blocks_each = on_gpu ? 3 : 1;
/// A line of up to this many tiles takes less time than the two further launches.
inline constexpr index never_cut = on_gpu ? 4 : 2;
/// In longer pieces, blocks that share a cache line of the output drift apart.
inline constexpr index most_tiles = 4;
/// Carried any further, a float total would drift.
inline constexpr index most_uncut = 256;
}  // namespace scan_tuning

template <class From, class Sum, class Out, class Op>
struct scan_kernel {
  using size = usual_size<Sum>;
  static constexpr int resident_blocks = usual_residents<From, Sum>;
  struct shared {
    typename size::storage staged;
    tile<Sum, 1, size::threads> exchange;
  };

  From memory;
  strided<Out> to;
  line_plan plan;
  operator_fold<Sum, Op> fold;
  maybe<Sum> init;
  strided<const Sum> piece_scan;  ///< The inclusive scan of each line's pieces.

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const assignment work = plan.assignment_of(block);
    const seat place = plan.seat_of(block.thread());
    const bool seated = place.line < work.lines;
    const bool one_run = plan.sharer_bits() == 0 && work.length <= plan.tile_length();
    maybe<Sum> carried = init;
    if (work.piece > 0 && seated) append(fold, carried, piece_scan(work.first_line + place.line, work.piece - 1));

    WEFT_ROLLED
    for (int done = 0; done < work.length; done += plan.tile_length()) {
      if (done > 0) block.sync();
      const window part = plan.window_at(work, done);
      stage(block, memory, part, plan.pad, s.staged.data());
      const int length = plan.length_at(work, done);
      staged_run<Sum> run(plan, s.staged.data(), place, length);
      maybe<Sum> before = carried;
      if (!one_run) {
        const int runs = seated ? plan.runs_in(length) : 0;
        const Sum mine = place.run < runs ? run.template fold<long_batch<Sum>>(block, fold) : blank<Sum>();
        const merged_runs<Sum> merged = merge_runs<true>(block, plan, fold, mine, place, runs, s.exchange);
        if (merged.before.has_value()) append(fold, before, *merged.before);
        if (seated) append(fold, carried, merged.total);
      }
      run.for_each_line(block, plan, place.line, work.lines, [&](int /*line*/) { scan_run(block, run, before); });
      unstage(block, s.staged.data(), part, plan.pad, to);
    }
  }

  /// The run is scanned by itself and then added to `before`, so a large float total is rounded only once.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void scan_run(Block& block, const staged_run<Sum>& run, const maybe<Sum>& before) const {
    maybe<Sum> so_far;
    Sum previous = *before;
    run.update(block, [&](Sum& x) {
      append(fold, so_far, x);
      const Sum inclusive = before.has_value() ? fold.merge(*before, *so_far) : *so_far;
      x = init.has_value() ? previous : inclusive;
      previous = inclusive;
    });
  }
};

template <class Sum>
line_plan plan_scan(extent shape, bool across) {
  using namespace scan_tuning;
  using size = usual_size<Sum>;
  const index card = multiprocessors();
  line_plan plan = plan_lines<size>(shape, across, size::bits, usual_across);
  if (plan.line_groups() < 4 * least_blocks_each * card) {
    const line_plan more_blocks = plan_lines<size>(shape, across, size::bits, narrow);
    if (more_blocks.line_groups() >= least_blocks_each * card) plan = more_blocks;
  }
  const index tiles = plan.tiles_per_line();
  if (tiles <= never_cut || (tiles <= most_uncut && plan.line_groups() >= least_blocks_each * card)) {
    return plan.cut_every(shape.cols);
  }
  const index fair_share = tiles * plan.line_groups() / (card * fold_tuning::blocks_each);
  const auto each = std::bit_floor(static_cast<unsigned>(std::clamp<index>(fair_share, 1, most_tiles)));
  return plan.cut_every(index{each} * plan.tile_length());
}

template <class From, class Sum, class Out, class Op>
void scan_in_passes(const call& owner, const scan_job<From, Sum, Out, Op>& job) {
  using kernel = scan_kernel<From, Sum, Out, Op>;
  const operator_fold<Sum, Op> fold{job.op};
  const line_plan plan = plan_scan<Sum>(job.shape, runs_down(job.from, job.shape));
  const scratch<Sum> memory(owner, plan.pieces > 1 ? job.shape.rows * plan.pieces : 0);
  const strided<Sum> sums = piece_layout(memory.data(), plan);
  if (plan.pieces > 1) {
    const reduce_job<From, Sum, Op> totals{job.from, job.shape, false, fold, {{}, blank<Sum>(), fold}};
    launch_fold(owner, totals, plan_fold(job.from, job.shape).cut_every(plan.piece_length), sums);
    using next_job = scan_job<strided<const Sum>, Sum, Sum, Op>;
    scan_in_passes(owner, next_job{read_only(sums), sums, {job.shape.rows, plan.pieces}, job.op, {}});
  }
  launch(owner, plan.blocks_of<kernel::size::threads>(),
         kernel{oriented(job.from, plan.across), oriented(job.to, plan.across), plan, fold, job.init, read_only(sums)});
}

template <class From, class Sum, class Out, class Op>
void run_custom(call& owner, const scan_job<From, Sum, Out, Op>& job) {
  owner.took("scan kernel");
  scan_in_passes(owner, job);
}

}  // namespace weft::detail

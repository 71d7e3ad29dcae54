// The kernel behind every reduction. The pieces of a line are merged in a fixed order by another pass, so runs repeat.
#pragma once

#include <algorithm>

#include "weft/custom/lines/line_runs.hpp"

namespace weft::detail {

namespace fold_tuning {
/// A block takes at least this many tiles of a line that runs along memory, so that it merges its threads rarely...
inline constexpr int along_tiles_bits = 2;
/// ...but not by reading less than this many bytes together.
inline constexpr std::size_t least_along_bytes = on_gpu ? 512 : 64;
/// More tiles to a piece would leave the last blocks running alone for longer, and let a float sum drift.
inline constexpr index most_tiles = 8;
/// Lines are cut until each multiprocessor has this many blocks.
inline constexpr index blocks_each = on_gpu ? 28 : 1;
/// A piece's length is an int.
inline constexpr index longest_piece = 1 << 30;
}  // namespace fold_tuning

template <class From, class Fold, class Sink>
struct fold_kernel {
  using value = typename From::value_type;
  using sum = typename Fold::sum;
  using size = usual_size<value>;
  static_assert(size::each <= longest_run);
  static constexpr int resident_blocks = usual_residents<From, sum>;
  struct shared {
    typename size::storage staged;
    tile<sum, 1, size::threads> exchange;
  };

  From memory;
  line_plan plan;
  Fold fold;
  Sink sink;
  strided<sum> piece_sums;  ///< Lines, from `first_line` on, by pieces. Unless it is null, it stands in for `sink`.
  index first_line;
  index first_block;
  index line_distance;  ///< What each line adds to the positions that `fold` is told.

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const assignment work = plan.assignment_of(first_block + block.number());
    const seat place = plan.seat_of(block.thread());
    const auto position_of = [&](int line) { return (work.first_line + line) * line_distance + work.begin; };
    const auto merged = [&](const maybe<sum>& mine, int length) {
      const int runs = place.line < work.lines ? plan.runs_in(length) : 0;
      return merge_runs<false>(block, plan, fold, *mine, place, runs, s.exchange).total;
    };
    const index own_position = position_of(place.line) + (place.run << plan.run_bits);

    maybe<sum> total;
    WEFT_ROLLED
    for (int done = 0; done < work.length; done += plan.tile_length()) {
      if (done > 0) block.sync();
      stage(block, memory, plan.window_at(work, done), plan.pad, s.staged.data());
      const int length = plan.length_at(work, done);
      staged_run<value> run(plan, s.staged.data(), place, length);
      if (plan.tile_length() < size::each) {
        return run.for_each_line(block, plan, place.line, work.lines, [&](int line) {
          finish(work, line, run.template fold<short_batch<value>>(block, fold, position_of(line)));
        });
      }
      maybe<sum> mine;
      if (place.line < work.lines && !run.empty()) {
        mine = run.template fold<long_batch<value>>(block, fold, own_position + done);
      }
      // Unless the order matters, each thread keeps its own total, and the threads are merged once.
      if constexpr (Fold::commutes) {
        if (mine.has_value()) append(fold, total, *mine);
      } else {
        const sum of_tile = merged(mine, length);
        if (place.run == 0 && mine.has_value()) append(fold, total, of_tile);
      }
    }
    if constexpr (Fold::commutes) total = merged(total, plan.length_at(work, 0));
    if (place.run == 0 && place.line < work.lines) finish(work, place.line, *total);
  }

  WEFT_DEVICE WEFT_INLINE void finish(const assignment& work, int line, const sum& total) const {
    if (piece_sums.data != nullptr) {
      piece_sums(work.first_line - first_line + line, work.piece) = total;
    } else {
      sink(work.first_line + line, total);
    }
  }
};

template <class From>
line_plan plan_fold(const From& from, extent shape) {
  using namespace fold_tuning;
  using value = typename From::value_type;
  constexpr int least_bits = bits_for(static_cast<index>(least_along_bytes / sizeof(value)));
  const int along_bits = max_of(bits_for(shape.cols) - along_tiles_bits, least_bits);
  return plan_lines<usual_size<value>>(shape, runs_down(from, shape), along_bits, usual_across);
}

/// Folds the pieces of `lines` lines from `first` on, which must be all of them if the plan runs across memory.
template <class From, class Fold, class Sink>
void launch_fold(const call& owner, const fold_job<From, Fold, Sink>& job, const line_plan& plan, index first,
                 index lines, const strided<typename Fold::sum>& piece_sums) {
  using kernel = fold_kernel<From, Fold, Sink>;
  launch(owner, blocks<kernel::size::threads>(ceil_div(lines, index{1} << plan.line_bits) * plan.pieces),
         kernel{oriented(job.from, plan.across), plan, job.fold, job.sink, piece_sums, first,
                (first >> plan.line_bits) * plan.pieces, job.whole ? job.shape.cols : 0});
}

/// Unless `totals` is null, it is written in place of the job's sink.
template <class From, class Fold, class Sink>
void fold_in_passes(const call& owner, const fold_job<From, Fold, Sink>& job, typename Fold::sum* totals = nullptr);

/// Gives each row of `sums`, merged, to `sink`. Of a fold this needs only `sum`, `merge` and `commutes`.
template <class Sums, class Fold, class Sink>
void merge_lines(const call& owner, const Sums& sums, extent shape, const Fold& fold, const Sink& sink,
                 typename Fold::sum* totals = nullptr) {
  using job = fold_job<oriented_t<Sums>, decltype(merging(fold)), Sink>;
  fold_in_passes(owner, job{oriented(sums, false), shape, false, merging(fold), sink}, totals);
}

template <class From, class Fold, class Sink>
void fold_in_passes(const call& owner, const fold_job<From, Fold, Sink>& job, typename Fold::sum* totals) {
  using namespace fold_tuning;
  using sum = typename Fold::sum;
  constexpr index most_sums = max_of<index>(1, most_partial_bytes / (on_gpu ? 1 : 65536) / index{sizeof(sum)});
  const line_plan tiled = plan_fold(job.from, job.shape);
  const index tiles = tiled.tiles_per_line();
  const index group = index{1} << tiled.line_bits;
  const index fair_share = tiles * tiled.line_groups() / (multiprocessors() * blocks_each);
  const index that_fit =
      tiled.across ? 1 : min_of(ceil_div(tiles * group, most_sums), longest_piece >> tiled.position_bits);
  const index each =
      tiles <= 1 << along_tiles_bits ? tiles : max_of(that_fit, std::clamp<index>(fair_share, 1, most_tiles));
  const line_plan plan = tiled.cut_every(each * tiled.tile_length());
  const bool joins_lines = job.whole && job.shape.rows > 1;
  if (plan.pieces == 1 && !joins_lines) return launch_fold(owner, job, plan, 0, job.shape.rows, {totals, 1, 0});

  const auto fold_lines = [&](index first, index lines, sum* to) {
    const scratch<sum> memory(owner, lines * plan.pieces);
    const strided<sum> sums =
        joins_lines ? strided<sum>{memory.data(), plan.pieces, 1} : plan.piece_layout(memory.data());
    launch_fold(owner, job, plan, first, lines, sums);
    const extent rest = joins_lines ? extent{1, lines * plan.pieces} : extent{lines, plan.pieces};
    merge_lines(owner, read_only(sums), rest, job.fold, job.sink, to);
  };
  // A lazy view can be far larger than memory, so its lines are taken some at a time. One that runs across is stored.
  const index at_once = max_of(group, most_sums / plan.pieces / group * group);
  if (plan.across || job.shape.rows <= at_once) return fold_lines(0, job.shape.rows, totals);

  const extent rest = joins_lines ? extent{1, ceil_div(job.shape.rows, at_once)} : extent{job.shape.rows, 1};
  const scratch<sum> memory(owner, rest.size());
  for (index first = 0; first < job.shape.rows; first += at_once) {
    fold_lines(first, min_of(at_once, job.shape.rows - first), memory.data() + (joins_lines ? first / at_once : first));
  }
  merge_lines(owner, strided<const sum>{memory.data(), rest.cols, 1}, rest, job.fold, job.sink, totals);
}

template <class From, class Fold, class Sink>
void run_custom(call& owner, const fold_job<From, Fold, Sink>& job) {
  owner.took(Fold::commutes ? "fold kernel" : "ordered fold kernel");
  fold_in_passes(owner, job);
}

}  // namespace weft::detail

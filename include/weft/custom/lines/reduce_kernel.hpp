// The kernel behind every reduction.
#pragma once

#include "weft/custom/lines/line_runs.hpp"
#include "weft/custom/load/staging.hpp"
#include "weft/detail/device/folds/fold.hpp"

namespace weft::detail {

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
  strided<sum> section_sums;  ///< Lines, from `first_line` on, by sections. Unless it is null, it stands in for `sink`.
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
        mine = static_cast<sum>(run.template fold<long_batch<value>>(block, fold, own_position + done));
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

  template <class Total>
  WEFT_DEVICE WEFT_INLINE void finish(const assignment& work, int line, const Total& total) const {
    if (section_sums.data != nullptr) {
      section_sums(work.first_line - first_line + line, work.section) = total;
    } else {
      sink(work.first_line + line, total);
    }
  }
};

}  // namespace weft::detail

// The scan kernels, which both read their input once. In one, a block carries its lines' totals from tile to tile. In
// the other, for long lines, each tile has a block, which looks back for those totals.
#pragma once

#include "weft/custom/lines/line_runs.hpp"
#include "weft/custom/lines/look_back.hpp"
#include "weft/custom/load/staging.hpp"

namespace weft::detail {
namespace scan_tuning {

/// Tiles of twice the usual size leave half as many blocks to wait for. Wide sums have no registers for more threads.
template <class Sum>
using look_back_size =
    std::conditional_t<!on_gpu || (sizeof(Sum) > 128), usual_size<Sum>,
                       staged_size<Sum, (sizeof(Sum) > 16 ? 128 : 256), (sizeof(Sum) > 16 ? 2 : 1) * staged_each<Sum>>>;

/// A block that waits reads nothing, so before it does, it sends for the tile this many blocks later.
inline constexpr index blocks_ahead = on_gpu ? 256 : 2;

}  // namespace scan_tuning

template <class Carry>
struct run_sums {
  Carry total;
  Carry through;
};

/// What both kernels do with a tile.
template <class From, class Sum, class Out, class Op>
struct tile_scan {
  using carry = carry_t<Sum, Op>;
  using part_of_line = stretch<carry, Op>;

  From memory;
  strided<Out> to;
  line_plan plan;
  operator_fold<carry, Op> fold;
  maybe<carry> init;

  /// Scans the tile that starts `done` positions into the block's section. `place_tile(total)` is told the total of the
  /// thread's line within the tile, and returns that stretch of the line.
  template <class Block, class Shared, class PlaceTile>
  WEFT_DEVICE WEFT_INLINE void operator()(Block& block, Shared& s, const assignment& work, int done,
                                          const PlaceTile& place_tile) const {
    const seat place = plan.seat_of(block.thread());
    stage(block, memory, plan.window_at(work, done), plan.pad, s.staged.data());
    const int length = plan.length_at(work, done);
    staged_run<Sum> run(plan, s.staged.data(), place, length);

    part_of_line own = part_of_line::last(init);
    if (plan.sharer_bits() > 0 || plan.shape.cols > plan.tile_length()) {
      const int runs = place.line < work.lines ? plan.runs_in(length) : 0;
      const carry mine =
          place.run < runs ? run.template fold<long_batch<carry>>(block, run_total<Sum, Op>(fold)) : blank<carry>();
      const merged_runs<carry> merged = merge_runs<true>(block, plan, fold, mine, place, runs, s.exchange);
      if constexpr (running_sum<Sum, Op> && requires { s.parked; }) {
        const auto parked = [&](int of_run) -> auto& { return s.parked[(of_run << plan.line_bits) + place.line]; };
        parked(place.run) = {mine, merged.through};
        const part_of_line whole = place_tile(merged.total);
        const maybe<carry> before = place.run > 0 ? parked(place.run - 1).through : maybe<carry>{};
        own = whole.within(fold, before, parked(place.run).total, parked(place.run).through);
      } else {
        own = place_tile(merged.total).within(fold, merged.before, mine, merged.through);
      }
    }
    run.for_each_line(block, plan, place.line, work.lines, [&](int /*line*/) {
      scan_run<Sum>(fold, own, init.has_value(), [&](const auto& change) { run.update(block, change); });
    });
    unstage(block, s.staged.data(), plan.window_at(work, done), plan.pad, to);
  }
};

template <class From, class Sum, class Out, class Op>
struct carrying_scan_kernel {
  using carry = carry_t<Sum, Op>;
  using size = usual_size<Sum>;
  static constexpr int resident_blocks = usual_residents<From, Sum>;
  struct shared {
    typename size::storage staged;
    tile<carry, 1, size::threads> exchange;
  };

  tile_scan<From, Sum, Out, Op> scan;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const assignment work = scan.plan.assignment_of(block.number());
    const bool seated = scan.plan.seat_of(block.thread()).line < work.lines;
    maybe<carry> carried = scan.init;
    WEFT_ROLLED
    for (int done = 0; done < work.length; done += scan.plan.tile_length()) {
      if (done > 0) block.sync();
      scan(block, s, work, done, [&](const carry& total) {
        const maybe<carry> before = carried;
        if (seated) append(scan.fold, carried, total);
        return stretch<carry, Op>{before, total, *carried};
      });
    }
  }
};

template <class From, class Sum, class Out, class Op>
struct look_back_scan_kernel {
  using carry = carry_t<Sum, Op>;
  using size = scan_tuning::look_back_size<Sum>;
  /// Five tiles fit in shared memory. Lazy views and wide sums need more registers than that leaves.
  static constexpr int resident_blocks = !is_strided<From> || sizeof(Sum) > 8 ? 4 : 5;
  struct shared {
    typename size::storage staged;
    tile<carry, 1, size::threads> exchange;
    assignment work;  ///< Read from here at each use. In registers it would spill, which costs a tenth of the speed.
    assignment later;
    slots<run_sums<carry>, running_sum<Sum, Op> ? size::threads : 1> parked;  ///< Likewise, while the block looks back.
  };

  tile_scan<From, Sum, Out, Op> scan;
  look_back<carry> earlier;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    if (block.thread() < 32) {
      index number = block.thread() == 0 ? earlier.take_turn(block) : 0;
      number = block.shuffle(number, 0);
      if (block.thread() < 2) {
        (block.thread() == 0 ? s.work : s.later) =
            scan.plan.assignment_of(number + block.thread() * scan_tuning::blocks_ahead);
      }
    }
    block.sync();
    const assignment& work = s.work;
    scan(block, s, work, 0, [&](const carry& total) {
      send_for(block, s.later);
      const auto tiles = earlier.place_tile(block, scan.plan, scan.fold, work, total, s.exchange);
      return stretch<carry, Op>::last(scan.init).within(scan.fold, tiles.start, total, tiles.end);
    });
  }

  /// Brings into the cache the tile of a later block, if there is one.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void send_for(Block& block, const assignment& later) const {
    if constexpr (is_strided<From>) {
      if (later.lines <= 0 || later.length <= 0) return;
      const window part = scan.plan.window_at(later, 0);
      const int row = part.row_of(block.thread() * size::each);
      const int col = part.col_of(block.thread() * size::each);
      if (row < part.rows && col < part.cols) block.prefetch(&scan.memory(part.row0 + row, part.col0 + col));
    }
  }
};

}  // namespace weft::detail

// The softmax kernels.
#pragma once

#include "weft/core/functors.hpp"
#include "weft/custom/lines/line_runs.hpp"
#include "weft/custom/load/staging.hpp"
#include "weft/detail/device/folds/fold.hpp"
#include "weft/detail/device/folds/softmax.hpp"

namespace weft::detail {

/// For lines that fit one tile, and so are read once.
template <class From, class Out, class Size>
struct softmax_kernel {
  using real = typename Size::value_type;
  static constexpr int resident_blocks = Size::threads > 128 ? (is_strided<From> ? 3 : 2) : usual_residents<From, real>;
  struct shared {
    typename Size::storage staged;
    tile<real, 1, Size::threads> exchange;
  };

  From memory;
  strided<Out> to;
  line_plan plan;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const assignment work = plan.assignment_of(block.number());
    const seat place = plan.seat_of(block.thread());
    const window part = plan.window_at(work, 0);
    const int length = plan.length_at(work, 0);
    stage(block, memory, part, plan.pad, s.staged.data());

    // Threads that share lines go round once, all of them, since they must merge.
    const bool shares = plan.sharer_bits() > 0;
    const int runs = place.line < work.lines ? plan.runs_in(length) : 0;
    const auto over_line = [&](const auto& fold, real mine) {
      return shares ? merge_runs<false>(block, plan, fold, mine, place, runs, s.exchange).total : mine;
    };
    staged_run<real> run(plan, s.staged.data(), place, runs > 0 ? length : 0);
    run.for_each_line(block, plan, place.line, shares ? place.line + 1 : work.lines, [&](int /*line*/) {
      const operator_fold<real, maximum> greatest{};
      const real top = over_line(greatest, run.empty() ? 0 : run.template fold<short_batch<real>>(block, greatest));
      real total = 0;
      run.update(block, [&](real& x) {
        x = std::exp(x - top);
        total += x;
      });
      if (shares) block.sync();
      const real factor = 1 / over_line(operator_fold<real, plus>{}, total);
      run.update(block, [&](real& x) { x *= factor; });
    });
    unstage(block, s.staged.data(), part, plan.pad, to);
  }
};

/// The second pass over long rows, in which a tile is part of one row. Each warp merges the sums that the first pass
/// found for that row's sections, which saves a launch between the two.
template <class From, class Out, class Real>
struct softmax_scaling_kernel {
  using size = usual_size<Real>;
  using fold = softmax_fold<Real, Real>;
  using sum = typename fold::sum;
  static constexpr int resident_blocks = usual_residents<From, Real>;
  struct shared {
    typename size::storage staged;
  };

  From memory;
  strided<Out> to;
  line_plan plan;
  const sum* section_sums;
  int sections;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const assignment work = plan.assignment_of(block.number());
    const window part = plan.window_at(work, 0);
    const sum* const sums = section_sums + work.first_line * sections;
    sum line = block.lane() < sections ? sums[block.lane()] : sum{bottom<Real>(), 0};
    stage(block, memory, part, plan.pad, s.staged.data());
    WEFT_ROLLED
    for (int n = block.lane() + warp_size; n < sections; n += warp_size) line = fold{}.merge(line, sums[n]);
    WEFT_UNROLL
    for (int apart = 1; apart < warp_size; apart *= 2) line = fold{}.merge(line, block.shuffle_down(line, apart));
    line = block.shuffle(line, 0);
    const Real factor = line.factor();
    const staged_run<Real> run(plan, s.staged.data(), plan.seat_of(block.thread()), plan.length_at(work, 0));
    run.update(block, [&](Real& x) { x = scaled_exponential<Real>{}(x, line.top, factor); });
    unstage(block, s.staged.data(), part, plan.pad, to);
  }
};

}  // namespace weft::detail

// The softmax kernel, for lines that fit one tile and so are read once.
#pragma once

#include "weft/core/functors.hpp"
#include "weft/custom/lines/line_runs.hpp"
#include "weft/custom/load/staging.hpp"
#include "weft/detail/device/folds/fold.hpp"
#include "weft/detail/device/folds/softmax.hpp"

namespace weft::detail {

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
        x = exponential(x - top);
        total += x;
      });
      if (shares) block.sync();
      const real factor = 1 / over_line(operator_fold<real, plus>{}, total);
      run.update(block, [&](real& x) { x *= factor; });
    });
    unstage(block, s.staged.data(), part, plan.pad, to);
  }
};

}  // namespace weft::detail

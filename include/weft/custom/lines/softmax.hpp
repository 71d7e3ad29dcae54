// The softmax kernel, for lines that fit one tile and so are read once. Longer ones take two passes.
#pragma once

#include "weft/custom/copy/copy.hpp"
#include "weft/custom/lines/reduce.hpp"
#include "weft/detail/dispatch/softmax_passes.hpp"

namespace weft::detail {

/// 64 KiB, so that three blocks share a multiprocessor: a row of 16,384 floats, or 16 columns of 1,024.
template <class Real>
using large_size = staged_size<Real, on_gpu ? 512 : 128, staged_each<Real>>;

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

/// Runs the kernel if whole lines fit a tile whose rows are at least `least` wide.
template <class Size, class From, class Real, class Out>
bool try_softmax(call& owner, const softmax_job<From, Real, Out>& job, across_bytes least) {
  const bool across = runs_down(job.from, job.shape);
  const line_plan plan = plan_lines<Size>(job.shape, across, Size::bits, least);
  if (plan.tiles_per_line() > 1) return false;
  owner.took("softmax kernel");
  launch(owner, plan.blocks_of<Size::threads>(),
         softmax_kernel<From, Out, Size>{oriented(job.from, across), oriented(job.to, across), plan});
  return true;
}

template <class From, class Real, class Out>
void run_custom(call& owner, const softmax_job<From, Real, Out>& job) {
  if constexpr (!subtracts_as_integer<typename From::value_type, Real>) {  // The kernel converts as it reads.
    if (try_softmax<usual_size<Real>>(owner, job, {on_gpu ? 128 : 32})) return;
    if (try_softmax<large_size<Real>>(owner, job, {32})) return;
  }
  softmax_in_two_passes(owner, job, [&](const auto& pass) { run_custom(owner, pass); });
}

}  // namespace weft::detail

// Plans a reduction. The sections of a line are merged in a fixed order by another pass, so its bits repeat.
#pragma once

#include <algorithm>

#include "weft/custom/lines/line_runs.hpp"
#include "weft/custom/lines/plan.hpp"
#include "weft/custom/lines/reduce_kernel.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

/// Folds the sections of `lines` lines from `first` on, which must be all of them if the plan runs across memory.
template <class From, class Fold, class Sink>
void launch_fold(const call& caller, const fold_job<From, Fold, Sink>& job, const line_plan& plan, index first,
                 index lines, const strided<typename Fold::sum>& section_sums) {
  using kernel = fold_kernel<From, Fold, Sink>;
  launch(caller, blocks<kernel::size::threads>(ceil_div(lines, index{1} << plan.line_bits) * plan.sections),
         kernel{oriented(job.from, plan.across), plan, job.fold, job.sink, section_sums, first,
                (first >> plan.line_bits) * plan.sections, job.whole ? job.shape.cols : 0});
}

/// Unless `totals` is null, it is written in place of the job's sink.
template <class From, class Fold, class Sink>
void fold_in_passes(const call& caller, const fold_job<From, Fold, Sink>& job, typename Fold::sum* totals = nullptr);

/// Gives each row of `sums`, merged, to `sink`. Of a fold this needs only `sum`, `merge` and `commutes`.
template <class Sums, class Fold, class Sink>
void merge_lines(const call& caller, const Sums& sums, extent shape, const Fold& fold, const Sink& sink,
                 typename Fold::sum* totals = nullptr) {
  using job = fold_job<oriented_t<Sums>, decltype(merging(fold)), Sink>;
  const job merge{oriented(sums, false), shape, false, merging(fold), sink};
  if constexpr (requires { merge_compiled(caller, merge, totals); }) {
    merge_compiled(caller, merge, totals);
  } else {
    fold_in_passes(caller, merge, totals);
  }
}

template <class From, class Fold, class Sink>
void fold_in_passes(const call& caller, const fold_job<From, Fold, Sink>& job, typename Fold::sum* totals) {
  using sum = typename Fold::sum;
  constexpr index most_sums = max_of<index>(1, most_partial_bytes / (on_gpu ? 1 : 65536) / index{sizeof(sum)});
  const line_plan plan = plan_fold(tile_size_of<usual_size<typename From::value_type>>, job.shape,
                                   runs_down(job.from, job.shape), most_sums);
  const index group = index{1} << plan.line_bits;
  const bool joins_lines = job.whole && job.shape.rows > 1;
  if (plan.sections == 1 && !joins_lines) return launch_fold(caller, job, plan, 0, job.shape.rows, {totals, 1, 0});

  const auto fold_lines = [&](index first, index lines, sum* to) {
    const scratch<sum> memory(caller, lines * plan.sections);
    const strided<sum> sums =
        joins_lines ? strided<sum>{memory.data(), plan.sections, 1} : plan.section_layout(memory.data());
    launch_fold(caller, job, plan, first, lines, sums);
    const extent rest = joins_lines ? extent{1, lines * plan.sections} : extent{lines, plan.sections};
    merge_lines(caller, read_only(sums), rest, job.fold, job.sink, to);
  };
  // A lazy view can be far larger than memory, so its lines are taken some at a time. One that runs across is stored.
  const index at_once = max_of(group, most_sums / plan.sections / group * group);
  if (plan.across || job.shape.rows <= at_once) return fold_lines(0, job.shape.rows, totals);

  const extent rest = joins_lines ? extent{1, ceil_div(job.shape.rows, at_once)} : extent{job.shape.rows, 1};
  const scratch<sum> memory(caller, rest.size());
  for (index first = 0; first < job.shape.rows; first += at_once) {
    fold_lines(first, min_of(at_once, job.shape.rows - first), memory.data() + (joins_lines ? first / at_once : first));
  }
  merge_lines(caller, strided<const sum>{memory.data(), rest.cols, 1}, rest, job.fold, job.sink, totals);
}

template <class From, class Fold, class Sink>
void run_custom(call& caller, const fold_job<From, Fold, Sink>& job) {
  caller.took(Fold::commutes ? "fold kernel" : "ordered fold kernel");
  fold_in_passes(caller, job);
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

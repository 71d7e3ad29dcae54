// Plans a quantile: one read of lines that fit a tile, and for longer ones a read for each digit of their keys.
#pragma once

#include "weft/custom/lines/plan.hpp"
#include "weft/custom/quantile/bisect_kernel.hpp"
#include "weft/custom/quantile/radix_kernel.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class From, class Real>
bool try_bisecting(call& caller, quantile_job<From, Real> job) {
  using kernel = bisect_kernel<From, Real>;
  const bool across = runs_down(job.from, job.shape);
  const line_plan plan = plan_lines(tile_size_of<typename kernel::size>, job.shape, across, kernel::size::bits, {32});
  if (plan.tiles_per_line() > 1) return false;
  job.from = oriented(job.from, across);
  caller.took("bisecting kernel");
  launch(caller, plan.blocks_of<kernel::size::threads>(), kernel{job, plan});
  return true;
}

template <class From, class Real>
void select_by_radix(call& caller, const quantile_job<From, Real>& job) {
  using kernel = radix_select_kernel<From, Real>;
  using progress = radix_progress<typename kernel::word>;
  const index lines = job.shape.rows;
  const int section = sweep_length(job.shape, 2 * kernel::resident_blocks);
  const index sections = ceil_div(job.shape.cols, section);
  const index progress_words = lines * index{sizeof(progress) / 8};
  const index words = progress_words + (sections > 1 ? lines * 2 * kernel::digits : 0);
  const scratch<std::uint64_t> memory(caller, words);
  caller.clear(memory.data(), static_cast<std::size_t>(words) * 8);
  caller.took("radix select");
  for (int known_from = key_bits<typename kernel::value>; known_from > 0; known_from -= digit_bits) {
    const auto step = [&](index blocks_each, bool counts, bool chooses) {
      launch(caller, blocks<kernel::threads>(lines, blocks_each),
             kernel{job, reinterpret_cast<progress*>(memory.data()), memory.data() + progress_words, section,
                    known_from, counts, chooses});
    };
    step(sections, true, sections == 1);
    if (sections > 1) step(1, false, true);
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

// Plans a scan, and chooses its kernel.
#pragma once

#include "weft/custom/lines/look_back.hpp"
#include "weft/custom/lines/plan.hpp"
#include "weft/custom/lines/scan_kernels.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {
namespace scan_tuning {

/// A block goes through this many tiles sooner than blocks can pass totals to each other...
inline constexpr index always_carried = on_gpu ? 4 : 2;
/// ...and through this many, if there are also `least_blocks_each` blocks for each multiprocessor.
inline constexpr index most_carried = on_gpu ? 16 : 4;
inline constexpr index least_blocks_each = on_gpu ? 8 : 1;

/// Where there are few lines, narrower and longer tiles shorten the chain of blocks that wait for each other. Unaligned
/// rows would lose more by sharing sectors between tiles.
template <class T>
constexpr across_bytes look_back_across(index lines) {
  return {usual_across.bytes / (lines <= 2048 && lines * sizeof(T) % 16 == 0 ? 2 : 1)};
}

}  // namespace scan_tuning
inline namespace WEFT_PER_COMPILER {

template <class From, class Sum, class Out, class Op>
void run_custom(call& caller, const scan_job<From, Sum, Out, Op>& job) {
  using namespace scan_tuning;
  using carrying = carrying_scan_kernel<From, Sum, Out, Op>;
  using looking = look_back_scan_kernel<From, Sum, Out, Op>;
  using carry = carry_t<Sum, Op>;
  const bool across = runs_down(job.from, job.shape);
  const auto scan_by = [&](const line_plan& plan) {
    return tile_scan<From, Sum, Out, Op>{
        oriented(job.from, across), oriented(job.to, across), plan, {job.op}, carried_init(job)};
  };
  caller.took("scan kernel");

  const line_plan tiled =
      plan_lines(tile_size_of<typename carrying::size>, job.shape, across, carrying::size::bits, usual_across);
  const bool fills_card = tiled.line_groups() >= least_blocks_each * multiprocessors();
  if (tiled.sections <= (fills_card ? most_carried : always_carried)) {
    const line_plan whole = tiled.cut_every(job.shape.cols);
    return launch(caller, whole.blocks_of<carrying::size::threads>(), carrying{scan_by(whole)});
  }
  caller.took("look-back");
  const line_plan cut = plan_lines(tile_size_of<typename looking::size>, job.shape, across, looking::size::bits,
                                   look_back_across<typename From::value_type>(job.shape.rows));
  const index places = look_back<carry>::scratch_for(cut);
  const scratch<posted<carry>> memory(caller, places);
  caller.clear(memory.data(), static_cast<std::size_t>(places) * sizeof(posted<carry>));
  launch(caller, cut.blocks_of<looking::size::threads>(), looking{scan_by(cut), {cut, memory.data()}});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

#pragma once

#include "weft/detail/device/access/walk.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/host/blocks.hpp"

namespace weft::detail {

template <class From, class To>
void run_on_host(call& caller, const copy_job<From, To>& job) {
  using value = typename To::value_type;
  constexpr index most = 4 * values_in_block<value>;
  caller.took("blocked host loops");
  const bool down = runs_down(job.to, job.shape);
  const extent shape = oriented(job.shape, down);
  block_grid grid = block_grid::in_order(shape, most, down);
  if (runs_down(job.from, job.shape) != down) {
    // Square blocks use all of each cache line that they touch, on both sides.
    grid.cols = min_of<index>(grid.cols, 64);
    grid.rows = min_of(shape.rows, most / grid.cols);
  } else if (shape.cols >= long_host_row) {
    grid.rows = 1;
  }

  grid.for_each([&](const host_block& block) {
    slots<value, most> buffer;
    if constexpr (is_strided<To>) {
      const strided<value> to = block.of(job.to);
      const bool direct = block.is_packed(to);
      evaluate_block(job.from, block, direct ? to.data : buffer.values);
      if (!direct) move_block<value>({buffer.values, block.cols, 1}, to, block.rows, block.cols);
    } else {
      evaluate_block(job.from, block, buffer.values);
      for (index i = 0; i < block.rows; ++i) {
        for (index j = 0; j < block.cols; ++j) {
          const affine_map::point place = block.map(i, j);
          job.to(place.row, place.col) = buffer.values[i * block.cols + j];
        }
      }
    }
  });
}

}  // namespace weft::detail

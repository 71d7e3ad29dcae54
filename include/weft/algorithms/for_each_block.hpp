// weft::for_each_block.
#pragma once

#include "weft/block/tiles.hpp"
#include "weft/containers/borrowed.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft {
inline namespace WEFT_PER_COMPILER {

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void for_each_block(...) = delete;

/// Runs `body(block, shared)` on every thread of every block of `grid`, where `shared` is the block's own
/// `Body::shared`; a functor that declares none is called as `body(block)`. Only the policy's stream matters.
template <policy P, int ThreadRows, int ThreadCols, class Body>
void for_each_block(const P& policy, grid<ThreadRows, ThreadCols> grid, const Body& body) {
  static_assert(WEFT_COMPILES_KERNELS || detail::never<Body>,
                "weft: for_each_block compiles a kernel; use nvcc for this file (name it .cu)");
  const detail::extent shape{grid.rows, grid.cols};
  detail::call caller("for_each_block", policy, {shape});
  detail::require_possible("for_each_block", shape);
  caller.took("block kernel");
  if constexpr (WEFT_COMPILES_KERNELS) launch(caller, grid, body);
}

template <int ThreadRows, int ThreadCols, class Body>
void for_each_block(grid<ThreadRows, ThreadCols> grid, const Body& body) {
  for_each_block(automatic, grid, body);
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft

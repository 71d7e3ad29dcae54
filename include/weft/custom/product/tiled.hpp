// Makes and launches the tiled product kernel.
#pragma once

#include "weft/custom/product/tiled_kernel.hpp"
#include "weft/detail/device/access/transposed.hpp"
#include "weft/detail/device/products/terms.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {

template <class Tuning, class A, class B, class Arithmetic, class Epilogue>
auto tiled_kernel(const A& a, const B& b, product_shape shape, const Arithmetic& math, const Epilogue& epilogue) {
  const auto [m, n, k] = shape;
  auto columns_of_b = transposed(b);
  // With no k an operand's pointer may be null, so its loader is given no line to step to.
  const tile_operand<A> left{a, k > 0 ? m : 0, !runs_down(a, {m, k})};
  const tile_operand<decltype(columns_of_b)> right{columns_of_b, k > 0 ? n : 0, !runs_down(columns_of_b, {n, k})};
  const tile_order<Tuning::is.rows, Tuning::is.cols> order(m, n);
  return tiled_product<Tuning, A, decltype(columns_of_b), Arithmetic, Epilogue>{left,  right,    shape,
                                                                                order, epilogue, math};
}

inline namespace WEFT_PER_COMPILER {

/// Runs the kernel with one tiling, over `sections` sections of k.
template <class Tuning, class Job, class Epilogue>
void launch_tiled(const call& caller, const Job& job, const Epilogue& epilogue, index sections = 1) {
  const auto kernel = tiled_kernel<Tuning>(job.a, job.b, job.shape, arithmetic_of(job), epilogue);
  launch(caller, blocks<Tuning::is.threads()>(kernel.order.count_in(job.shape.m, job.shape.n) * sections), kernel);
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

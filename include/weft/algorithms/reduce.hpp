// weft::reduce.
#pragma once

#include "weft/algorithms/run.hpp"
#include "weft/core/operand.hpp"
#include "weft/core/reduce_parts.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/custom/reduce.hpp"
#include "weft/library/reduce.hpp"
#endif

namespace weft {
namespace detail {

/// `x` as one row. If the order does not matter, that row follows memory.
template <bool AnyOrder, class X>
auto as_one_line(const X& x, extent shape) {
  if constexpr (is_flattened<X>) {
    return as_one_line<AnyOrder>(read_only(x.x), x.inner);
  } else if constexpr (is_strided<X>) {
    const bool flip = shape.cols == 1 || (AnyOrder && runs_down(x, shape));
    return flip ? flattened(transposed(x), shape.transposed()) : flattened(x, shape);
  } else {
    return flattened(x, shape);
  }
}

}  // namespace detail

/// Folds `init` and then the elements of `x`, in row-major order, with `op`, which need only be associative.
/// The accumulator is as wide as the elements, `init` and `op` need; an integer sum has 64 bits. Waits for the result.
template <policy P, operand X, class Init, class Op = detail::plus>
  requires(!operand<Init>)
[[nodiscard]] auto reduce(const P& policy, const X& x, const Init& init, Op op = {}) {
  using sum = detail::accumulator_t<value_t<X>, Init, Op>;
  using fold_op = decltype(detail::named(op));
  static_assert(std::is_constructible_v<sum, detail::result_t<fold_op, sum, sum>>,
                "weft: reduce's operator must take two accumulated values and return one");
  const auto from = detail::to_input(x);
  detail::call owner("reduce", policy, {from.shape()});
  sum result = detail::convert<sum>(init);
  if (from.size() == 0) return result;
  auto line = detail::as_one_line<detail::commutes<fold_op, sum>>(from.access(), from.shape());
  detail::run<P::choice>(
      owner, detail::reduce_job<decltype(line), sum, fold_op>{line, from.size(), result, detail::named(op), &result});
  return result;
}

/// The sum of the elements of `x`.
template <policy P, operand X>
[[nodiscard]] auto reduce(const P& policy, const X& x) {
  return weft::reduce(policy, x, detail::sum_t<value_t<X>>{});
}

template <operand X, class... Rest>
[[nodiscard]] auto reduce(const X& x, const Rest&... rest) {
  return weft::reduce(automatic, x, rest...);
}

}  // namespace weft

// weft::reduce.
#pragma once

#include "weft/core/numbers.hpp"
#include "weft/detail/dispatch/accumulators.hpp"
#include "weft/detail/dispatch/reduction.hpp"

namespace weft {
namespace detail {

/// Runs a reduce_job on lines that are not empty.
template <choice Choice, class From, class Sum, class Op>
void run_reduce(call& caller, const fold_input<From>& input, const store_total<Sum, Op>& sink) {
  run<Choice>(caller, reduce_job<From, Sum, Op>{input.from, input.shape, input.whole, sink.fold, sink});
}

template <choice Choice, class Sum, class X, class Out, class Init, class Op>
void write_folds(call& caller, const X& x, const Out& out, const Init& init, const Op& op) {
  using fold_op = decltype(fold_operator<Sum>(op));
  const Sum start = initial_value<Sum, Op>(caller.name(), init);
  const auto write = [&](const auto& input, const strided<Sum>& to) {
    if (input.length() == 0) return copy_elements<Choice>(caller, constant_access<Sum>{start}, to, out.shape());
    run_reduce<Choice>(caller, input, store_total<Sum, fold_op>{to, start, {named(op)}});
  };
  write_reduction<Choice, Sum>(caller, x, out, of_nothing::is_defined, write, op);
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void reduce(...) = delete;

/// Folds `init` and then the elements of each line with `op`, which need only be associative, into `out`, which may
/// overlap them. A container or view is one line, in row-major order. The accumulator is as wide as the elements,
/// `init`, `op` and `out` need. Throws shape_error unless `out` is a vector with an element for each line.
template <policy P, lines_or_operand X, detail::output_for<X> Out,
          detail::init_argument Init = detail::sum_t<detail::element_t<X>>, detail::parameter Op = detail::plus>
void reduce(const P& policy, const X& x, Out&& out, const Init& init = {}, Op op = {}) {
  using namespace detail;
  call caller("reduce", policy, {extent_of(base_of(x))});
  write_folds<P::choice, output_accumulator_t<element_t<X>, Init, Op, value_t<Out>>>(caller, x, to_output(out), init,
                                                                                     op);
}

/// Returns the folds of lines as a vector, and that of a container or view as a host value. An integer sum has 64 bits.
template <policy P, lines_or_operand X, detail::init_argument Init = detail::sum_t<detail::element_t<X>>,
          detail::parameter Op = detail::plus>
  requires(!detail::output_for<Init, X>)
[[nodiscard]] auto reduce(const P& policy, const X& x, const Init& init = {}, Op op = {}) {
  using namespace detail;
  using sum = accumulator_t<element_t<X>, Init, Op>;
  return reduced<sum>("reduce", policy, x,
                      [&](call& caller, const auto& to) { write_folds<P::choice, sum>(caller, x, to, init, op); });
}

template <lines_or_operand X, detail::output_for<X> Out, class... Rest>
void reduce(const X& x, Out&& out, const Rest&... rest) {
  weft::reduce(automatic, x, out, rest...);
}

template <lines_or_operand X, detail::init_argument Init = detail::sum_t<detail::element_t<X>>,
          detail::parameter Op = detail::plus>
  requires(!detail::output_for<Init, X>)
[[nodiscard]] auto reduce(const X& x, const Init& init = {}, Op op = {}) {
  return weft::reduce(automatic, x, init, op);
}

}  // namespace weft

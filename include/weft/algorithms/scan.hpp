// weft::inclusive_scan and weft::exclusive_scan.
#pragma once

#include "weft/custom/lines/scan.hpp"
#include "weft/detail/device/folds/fold.hpp"
#include "weft/detail/dispatch/accumulators.hpp"
#include "weft/detail/dispatch/line_by_line.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/library/scan.hpp"
#endif
#ifdef WEFT_BACKEND_CPU
#include "weft/host/scan.hpp"
#endif

namespace weft {
namespace detail {

template <class Sum, policy P, class X, class Out, class Op>
void write_scans(const char* name, const P& policy, const X& x, const Out& out, const maybe<Sum>& init, const Op& op) {
  using written = typename Out::value_type;
  using fold_op = decltype(fold_operator<Sum>(op));
  const auto write = [&]<class From>(call& caller, const From& from, const strided<written>& to, extent shape) {
    run<P::choice>(caller, scan_job<From, Sum, written, fold_op>{from, to, shape, named(op), init});
  };
  write_lines<written>(name, policy, x, out, write, op);
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void inclusive_scan(...) = delete;

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void exclusive_scan(...) = delete;

/// Writes to `out`, at each position of each line, the fold with `op` of the elements up to and including that one.
/// `op` need only be associative, and the accumulator is that of reduce(). `out` may overlap `x`.
/// Throws shape_error unless the shapes match.
template <policy P, lines_or_operand X, detail::output_for<X> Out, detail::parameter Op = detail::plus>
void inclusive_scan(const P& policy, const X& x, Out&& out, Op op = {}) {
  using namespace detail;
  using sum = output_accumulator_t<element_t<X>, element_t<X>, Op, value_t<Out>>;
  write_scans<sum>("inclusive_scan", policy, x, to_output(out), {}, op);
}

/// Returns the inclusive scan: a vector for a vector, and a matrix for lines.
template <policy P, lines_or_operand X, detail::parameter Op = detail::plus>
  requires(!lines_or_operand<Op>)
[[nodiscard]] auto inclusive_scan(const P& policy, const X& x, Op op = {}) {
  using sum = detail::accumulator_t<detail::element_t<X>, detail::element_t<X>, Op>;
  return detail::returned_like<sum>("inclusive_scan", policy, x,
                                    [&](auto& out) { weft::inclusive_scan(policy, x, out, op); });
}

/// inclusive_scan(), but each fold starts from `init` and stops before the element at its position.
template <policy P, lines_or_operand X, detail::output_for<X> Out, detail::init_argument Init,
          detail::parameter Op = detail::plus>
void exclusive_scan(const P& policy, const X& x, Out&& out, const Init& init, Op op = {}) {
  using namespace detail;
  using sum = output_accumulator_t<element_t<X>, Init, Op, value_t<Out>>;
  write_scans<sum>("exclusive_scan", policy, x, to_output(out), initial_value<sum, Op>("exclusive_scan", init), op);
}

/// Returns the exclusive scan: a vector for a vector, and a matrix for lines.
template <policy P, lines_or_operand X, detail::init_argument Init, detail::parameter Op = detail::plus>
  requires(!detail::output_for<Init, X>)
[[nodiscard]] auto exclusive_scan(const P& policy, const X& x, const Init& init, Op op = {}) {
  using sum = detail::accumulator_t<detail::element_t<X>, Init, Op>;
  return detail::returned_like<sum>("exclusive_scan", policy, x,
                                    [&](auto& out) { weft::exclusive_scan(policy, x, out, init, op); });
}

template <lines_or_operand X, detail::output_for<X> Out, detail::parameter Op = detail::plus>
void inclusive_scan(const X& x, Out&& out, Op op = {}) {
  weft::inclusive_scan(automatic, x, out, op);
}

template <lines_or_operand X, detail::parameter Op = detail::plus>
  requires(!lines_or_operand<Op>)
[[nodiscard]] auto inclusive_scan(const X& x, Op op = {}) {
  return weft::inclusive_scan(automatic, x, op);
}

template <lines_or_operand X, detail::output_for<X> Out, detail::init_argument Init,
          detail::parameter Op = detail::plus>
void exclusive_scan(const X& x, Out&& out, const Init& init, Op op = {}) {
  weft::exclusive_scan(automatic, x, out, init, op);
}

template <lines_or_operand X, detail::init_argument Init, detail::parameter Op = detail::plus>
  requires(!detail::output_for<Init, X>)
[[nodiscard]] auto exclusive_scan(const X& x, const Init& init, Op op = {}) {
  return weft::exclusive_scan(automatic, x, init, op);
}

}  // namespace weft

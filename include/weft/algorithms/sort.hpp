// weft::sort and weft::argsort.
#pragma once

#include <functional>

#include "weft/detail/device/orders.hpp"
#include "weft/detail/dispatch/choose_sort.hpp"
#include "weft/detail/dispatch/comparators.hpp"
#include "weft/detail/dispatch/line_by_line.hpp"

namespace weft {

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void sort(...) = delete;

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void argsort(...) = delete;

/// Sorts each line of `x` in place, stably, by the strict weak order `comp`. Under `less` and `greater`, -0 equals +0
/// and a NaN ranks above everything.
template <policy P, lines_or_operand X, detail::parameter Comp = std::less<>>
void sort(const P& policy, X&& x, Comp comp = {}) {
  using namespace detail;
  using value = element_t<std::remove_cvref_t<X>>;
  const auto order = ordering_for<value>(comp);
  const auto write = [&]<class From>(call& caller, const From& from, const strided<value>& to, extent shape) {
    run<P::choice>(caller, sort_job<From, decltype(order.less)>{from, to, shape, order});
  };
  write_lines<value>("sort", policy, x, to_output(base_of(x)), write, comp);
}

/// Writes to `out`, along each line, the positions that its elements would have come from had it been sorted.
/// Throws shape_error unless the shapes match, and value_error if the type of `out` cannot hold every position.
template <policy P, lines_or_operand X, operand Out, detail::parameter Comp = std::less<>>
void argsort(const P& policy, const X& x, Out&& out, Comp comp = {}) {
  using namespace detail;
  const auto order = ordering_for<element_t<X>>(comp);
  const auto write = [&]<class From>(call& caller, const From& from, const strided<index>& to, extent shape) {
    require_room_for_positions<value_t<Out>>("argsort", shape.cols);
    run<P::choice>(caller, rank_job<From, decltype(order.less)>{from, {}, to, shape, shape.cols, order});
  };
  write_lines<index>("argsort", policy, x, to_output(out), write, comp);
}

/// Returns the positions: a vector for a vector, and a matrix for lines.
template <policy P, lines_or_operand X, detail::parameter Comp = std::less<>>
  requires(!lines_or_operand<Comp>)
[[nodiscard]] auto argsort(const P& policy, const X& x, Comp comp = {}) {
  return detail::returned_like<index>("argsort", policy, x, [&](auto& out) { weft::argsort(policy, x, out, comp); });
}

template <lines_or_operand X, detail::parameter Comp = std::less<>>
void sort(X&& x, Comp comp = {}) {
  weft::sort(automatic, x, comp);
}

template <lines_or_operand X, operand Out, detail::parameter Comp = std::less<>>
void argsort(const X& x, Out&& out, Comp comp = {}) {
  weft::argsort(automatic, x, out, comp);
}

template <lines_or_operand X, detail::parameter Comp = std::less<>>
  requires(!lines_or_operand<Comp>)
[[nodiscard]] auto argsort(const X& x, Comp comp = {}) {
  return weft::argsort(automatic, x, comp);
}

}  // namespace weft

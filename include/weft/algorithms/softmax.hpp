// weft::softmax.
#pragma once

#include "weft/custom/lines/softmax.hpp"
#include "weft/detail/device/folds/mean.hpp"
#include "weft/detail/device/folds/softmax.hpp"
#include "weft/detail/dispatch/line_by_line.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/library/softmax.hpp"
#endif

namespace weft {

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void softmax(...) = delete;

/// Writes to `out`, which may overlap `x`, the exponential of each element over the sum of those of its line. Large
/// elements do not overflow, and -infinity gives 0. A line whose greatest element is not finite gives NaN throughout.
/// Throws shape_error unless the shapes match.
template <policy P, lines_or_operand X, operand Out>
void softmax(const P& policy, const X& x, Out&& out) {
  using namespace detail;
  static_assert(real_number<element_t<X>> && floating<value_t<Out>>,
                "weft: softmax needs real numbers, and an output of a floating type");
  using real = wider_t<fractional_t<element_t<X>>, computed_t<value_t<Out>>>;
  using written = value_t<Out>;
  const auto write = [&]<class From>(call& caller, const From& from, const strided<written>& to, extent shape) {
    run<P::choice>(caller, softmax_job<From, real, written>{from, to, shape});
  };
  write_lines<written>("softmax", policy, x, to_output(out), write);
}

/// Returns the softmax: a vector for a vector, and a matrix for lines. It keeps a floating type; integers give double.
template <policy P, lines_or_operand X>
[[nodiscard]] auto softmax(const P& policy, const X& x) {
  using value = std::conditional_t<std::integral<detail::element_t<X>>, double, detail::element_t<X>>;
  return detail::returned_like<value>("softmax", policy, x, [&](auto& out) { weft::softmax(policy, x, out); });
}

template <lines_or_operand X, operand Out>
void softmax(const X& x, Out&& out) {
  weft::softmax(automatic, x, out);
}

template <lines_or_operand X>
[[nodiscard]] auto softmax(const X& x) {
  return weft::softmax(automatic, x);
}

}  // namespace weft

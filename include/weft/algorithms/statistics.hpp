// weft::mean and weft::variance.
#pragma once

#include "weft/algorithms/reduce.hpp"
#include "weft/detail/device/folds/variance.hpp"

namespace weft {
namespace detail {

template <choice Choice, class Fold, class From, class Out>
void run_statistic(call& caller, const fold_input<From>& input, const strided<Out>& to, const Fold& fold) {
  run<Choice>(caller, statistic_job<From, Fold, Out>{input.from, input.shape, input.whole, fold, {{to, fold}, {}}});
}

template <choice Choice, class X, class Out>
void write_means(call& caller, const X& x, const Out& out) {
  static_assert(number<element_t<X>>, "weft: mean needs numbers");
  using sum = wider_t<fractional_t<element_t<X>>, typename Out::value_type>;
  write_reduction<Choice, sum>(caller, x, out, of_nothing::is_an_error, [&](const auto& input, const strided<sum>& to) {
    if constexpr (may_overflow<element_t<X>, sum>) {
      run_statistic<Choice>(caller, input, to, mean_fold<sum>::for_length(input.length()));
    } else {
      run_reduce<Choice>(caller, input, store_total<sum, plus>{to, {}, {}, input.length()});
    }
  });
}

template <choice Choice, class X, class Out>
void write_variances(call& caller, const X& x, const Out& out, double ddof = 0) {
  static_assert(real_number<element_t<X>> && real_number<typename Out::value_type>,
                "weft: variance needs real numbers");
  using real = wider_t<fractional_t<element_t<X>>, typename Out::value_type>;
  write_reduction<Choice, real>(
      caller, x, out, of_nothing::is_an_error, [&](const auto& input, const strided<real>& to) {
        run_statistic<Choice>(caller, input, to, variance_fold<element_t<X>, real>::for_length(input.length(), ddof));
      });
}

}  // namespace detail

// Each is `name([policy,] x[, out])`, with outputs and results as for reduce(). Integers give double, and half types
// float. Each throws shape_error if a line is empty.

/// The mean of each line.
WEFT_DEFINE_REDUCTION(mean, detail::fractional_t<detail::element_t<X>>, detail::write_means)

/// The mean squared distance of each line's elements from their mean. A large mean costs it no accuracy.
WEFT_DEFINE_REDUCTION(variance, detail::fractional_t<detail::element_t<X>>, detail::write_variances)

/// The same, over the line's length less `ddof`. If that leaves nothing, the result is infinite or NaN.
template <policy P, lines_or_operand X, operand Out>
void variance(const P& policy, const X& x, Out&& out, double ddof) {
  detail::call caller("variance", policy, {detail::extent_of(detail::base_of(x))});
  detail::write_variances<P::choice>(caller, x, detail::to_output(out), ddof);
}

template <policy P, lines_or_operand X>
[[nodiscard]] auto variance(const P& policy, const X& x, double ddof) {
  using namespace detail;
  return reduced<fractional_t<element_t<X>>>(
      "variance", policy, x, [&](call& caller, const auto& to) { write_variances<P::choice>(caller, x, to, ddof); });
}

template <lines_or_operand X, operand Out>
void variance(const X& x, Out&& out, double ddof) {
  weft::variance(automatic, x, out, ddof);
}

template <lines_or_operand X>
[[nodiscard]] auto variance(const X& x, double ddof) {
  return weft::variance(automatic, x, ddof);
}

}  // namespace weft

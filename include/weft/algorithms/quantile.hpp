// weft::quantile and weft::median.
#pragma once

#include "weft/detail/dispatch/choose_quantile.hpp"
#include "weft/detail/dispatch/reduction.hpp"
#include "weft/detail/runtime/parameters.hpp"
#include "weft/library/quantile.hpp"
#include "weft/views/reshape.hpp"

#ifdef WEFT_BACKEND_CPU
#include "weft/host/quantile.hpp"
#endif

namespace weft {
namespace detail {

template <choice Choice, class X, class Out>
void write_quantiles(call& caller, const X& x, const Out& out, double q = 0.5) {
  static_assert(real_number<element_t<X>> && sizeof(element_t<X>) <= 8 && real_number<typename Out::value_type>,
                "weft: median and quantile need real numbers");
  using real = wider_t<fractional_t<element_t<X>>, typename Out::value_type>;
  require_share(caller.name(), q);
  const auto input = [&] {
    if constexpr (is_lines<X>) {
      return to_line_input(x);
    } else {
      return to_line_input(views::flatten(x));
    }
  }();
  write_reduction<Choice, real>(
      caller, x, out, of_nothing::is_an_error, [&](const auto& /*rows*/, const strided<real>& to) {
        const double position = q * static_cast<double>(input.shape().cols - 1);
        const auto rank = static_cast<index>(position);
        run<Choice>(caller, quantile_job<decltype(input.access()), real>{input.access(), to, input.shape(), rank,
                                                                         position - static_cast<double>(rank)});
      });
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void quantile(...) = delete;

/// The value a share `q` of the way through each line in ascending order, interpolated linearly; or NaN if the line has
/// one. Outputs, results and types are as for mean(). Throws value_error unless `q` is from 0 to 1, and shape_error if
/// a line is empty.
template <policy P, lines_or_operand X, operand Out>
void quantile(const P& policy, const X& x, Out&& out, double q) {
  detail::call caller("quantile", policy, {detail::extent_of(detail::base_of(x))});
  detail::write_quantiles<P::choice>(caller, x, detail::to_output(out), q);
}

template <policy P, lines_or_operand X>
[[nodiscard]] auto quantile(const P& policy, const X& x, double q) {
  using namespace detail;
  return reduced<fractional_t<element_t<X>>>(
      "quantile", policy, x, [&](call& caller, const auto& to) { write_quantiles<P::choice>(caller, x, to, q); });
}

template <lines_or_operand X, operand Out>
void quantile(const X& x, Out&& out, double q) {
  weft::quantile(automatic, x, out, q);
}

template <lines_or_operand X>
[[nodiscard]] auto quantile(const X& x, double q) {
  return weft::quantile(automatic, x, q);
}

/// `median([policy,] x[, out])` is the quantile at 0.5.
WEFT_DEFINE_REDUCTION(median, detail::fractional_t<detail::element_t<X>>, detail::write_quantiles)

}  // namespace weft

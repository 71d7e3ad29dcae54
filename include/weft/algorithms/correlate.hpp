// weft::correlate.
#pragma once

#include "weft/custom/correlate/correlate.hpp"
#include "weft/detail/dispatch/products/stored.hpp"
#include "weft/detail/dispatch/result.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/library/correlate.hpp"
#endif

namespace weft {
namespace detail {

template <class X, class Weights>
using correlation_t = result_t<multiplies, value_t<X>, value_t<Weights>>;

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void correlate(...) = delete;

/// Writes to `out`, which may overlap `x`, the sum of `weights` times the elements beneath them when weight
/// (rows / 2, cols / 2) lies on each element. `edge` is weft::wrap, weft::nearest or a value. A weight of 0 leaves its
/// element out. Throws shape_error if there is no weight, or unless `out` has the shape of `x`.
template <policy P, operand X, operand Weights, operand Out, detail::parameter Edge>
void correlate(const P& policy, const X& x, const Weights& weights, Out&& out, const Edge& edge) {
  using namespace detail;
  static_assert(rank_of<X> == rank_of<Weights>, "weft: the weights need the rank of the input; use as_row or as_col");
  static_assert(number<value_t<X>> && number<value_t<Weights>>, "weft: correlate needs numbers");
  using written = value_t<Out>;
  using sum = wider_t<computed_t<correlation_t<X, Weights>>, computed_t<written>>;
  const auto input = to_input(x);
  const auto window = to_input(weights);
  call caller("correlate", policy, {input.shape(), window.shape()});
  require_shapes(window.size() > 0, "correlate", {"the input", input.shape()}, {"weights", window.shape()},
                 "there must be a weight");
  require_same_shape("correlate", {"the input", input.shape()}, {"the output", extent_of(out)});
  const auto write = [&](const strided<written>& to) {
    part_reader<P::choice, input_access_t<X>, input_access_t<Weights>> reader(caller);
    const bool flip = runs_down(to, input.shape());
    auto from = oriented(reader.whole(input.access(), input.shape()), flip);
    auto by = oriented(reader.whole(window.access(), window.shape()), flip);
    auto beyond = edge_for<sum>(edge);
    run<P::choice>(caller, correlate_job<decltype(from), decltype(by), sum, written, decltype(beyond)>{
                               from, by, oriented(to, flip), oriented(input.shape(), flip),
                               oriented(window.shape(), flip), beyond});
  };
  write_as<P::choice, written>(caller, to_output(out), reads::anywhere, write, input, window);
}

/// Returns the sums, in the type of an element times a weight.
template <policy P, operand X, operand Weights, detail::parameter Edge>
[[nodiscard]] auto correlate(const P& policy, const X& x, const Weights& weights, const Edge& edge) {
  return detail::returned<detail::correlation_t<X, Weights>, rank_of<X>>(
      "correlate", policy, detail::extent_of(x), [&](auto& out) { weft::correlate(policy, x, weights, out, edge); });
}

template <operand X, operand Weights, operand Out, detail::parameter Edge>
void correlate(const X& x, const Weights& weights, Out&& out, const Edge& edge) {
  weft::correlate(automatic, x, weights, out, edge);
}

template <operand X, operand Weights, detail::parameter Edge>
[[nodiscard]] auto correlate(const X& x, const Weights& weights, const Edge& edge) {
  return weft::correlate(automatic, x, weights, edge);
}

}  // namespace weft

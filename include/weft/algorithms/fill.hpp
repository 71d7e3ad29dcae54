// weft::fill.
#pragma once

#include "weft/algorithms/copy.hpp"

namespace weft {

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void fill(...) = delete;

/// Sets every element of `x` to `value`.
template <policy P, operand X, class T = value_t<X>>
void fill(const P& policy, X&& x, const T& value) {
  using element = value_t<X>;
  const auto to = detail::to_output(x);
  const detail::constant_access<element> from{detail::convert<element>(value)};
  detail::call caller("fill", policy, {to.shape()});
  const auto write = [&](const auto& out) { detail::copy_elements<P::choice>(caller, from, out, to.shape()); };
  detail::write_without_overlap<P::choice>(caller, to, detail::reads::same_position, write);
}

template <operand X, class T = value_t<X>>
void fill(X&& x, const T& value) {
  weft::fill(automatic, x, value);
}

}  // namespace weft

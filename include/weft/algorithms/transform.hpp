// weft::transform.
#pragma once

#include "weft/detail/dispatch/result.hpp"
#include "weft/views/transform.hpp"

namespace weft {

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void transform(...) = delete;

/// Writes `f` of each element of `x` to `out`, which may overlap it. Throws shape_error unless the shapes match.
template <policy P, operand X, operand Out, detail::parameter F>
void transform(const P& policy, const X& x, Out&& out, F f) {
  detail::copy_view("transform", policy, views::transform(x, f), detail::to_output(out));
}

/// Returns `f` of each element of `x`, as a vector or matrix.
template <policy P, operand X, detail::parameter F>
[[nodiscard]] auto transform(const P& policy, const X& x, F f) {
  using value = value_t<decltype(views::transform(x, f))>;
  return detail::returned<value, rank_of<X>>("transform", policy, detail::extent_of(x),
                                             [&](auto& out) { weft::transform(policy, x, out, f); });
}

template <operand X, operand Out, detail::parameter F>
void transform(const X& x, Out&& out, F f) {
  weft::transform(automatic, x, out, f);
}

template <operand X, detail::parameter F>
[[nodiscard]] auto transform(const X& x, F f) {
  return weft::transform(automatic, x, f);
}

}  // namespace weft

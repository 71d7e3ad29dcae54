// weft::top_k.
#pragma once

#include <functional>
#include <string>

#include "weft/algorithms/sort.hpp"
#include "weft/core/errors.hpp"

namespace weft {

/// What top_k() returns: two vectors for a vector, and for lines two matrices with a row for each line.
template <class Values, class Indices>
struct top_k_result {
  Values values;
  Indices indices;
};

namespace detail {

/// The shape of both results. Throws value_error unless the lines have `k` elements.
template <class X>
extent top_k_extent(const X& x, index k) {
  const extent shape = to_sequences(x).shape();
  if (k < 0 || k > shape.cols) {
    throw value_error("top_k: k is " + std::to_string(k) + "; it must be from 0 to the length of a line, " +
                      std::to_string(shape.cols));
  }
  return is_lines<X> ? extent{shape.rows, k} : vector_extent(k);
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void top_k(...) = delete;

/// Writes the first `k` elements that a stable sort by `comp` would give each line, by default the largest, and their
/// positions. Each output has a row of `k` for each line, and may overlap `x`.
/// Throws value_error if `k` is negative or more than a line has, if the outputs share an element, or if the type of
/// `indices` cannot hold every position; and shape_error for an output of another shape.
template <policy P, lines_or_operand X, operand Values, operand Indices, detail::parameter Comp = std::greater<>>
void top_k(const P& policy, const X& x, Values&& values, Indices&& indices, index k, Comp comp = {}) {
  using namespace detail;
  using value = element_t<X>;
  const auto input = to_sequences(x);
  const auto order = ordering_for<value>(comp);
  const auto values_out = to_output(values);
  const auto indices_out = to_output(indices);
  static_assert(rank_of<Values> == rank_of<base_t<X>> && rank_of<Indices> == rank_of<base_t<X>>,
                "weft: top_k's outputs must be vectors for a vector, and matrices for lines");
  call caller("top_k", policy, {input.view.shape()});
  const extent shape = top_k_extent(x, k);
  require_same_shape("top_k", {"the result", shape}, {"values", values_out.shape()});
  require_same_shape("top_k", {"the result", shape}, {"indices", indices_out.shape()});
  require_separate_outputs("top_k", values_out, indices_out);
  if (shape.size() > 0) require_room_for_positions<value_t<Indices>>("top_k", input.shape().cols);

  using job = rank_job<decltype(input.access()), decltype(order.less)>;
  const auto write_both = [&](const strided<value>& to_values) {
    const auto write = [&](const strided<index>& to_indices) {
      run<P::choice>(caller, job{input.access(), to_values, to_indices, input.shape(), k, order});
    };
    write_as<P::choice, index>(caller, indices_out, reads::anywhere, write, input.view, comp);
  };
  write_as<P::choice, value>(caller, values_out, reads::anywhere, write_both, input.view, comp);
}

/// Returns the elements and their positions.
template <policy P, lines_or_operand X, detail::parameter Comp = std::greater<>>
[[nodiscard]] auto top_k(const P& policy, const X& x, index k, Comp comp = {}) {
  using namespace detail;
  constexpr int rank = rank_of<base_t<X>>;
  const extent shape = top_k_extent(x, k);
  auto indices = make_result<index, rank>(shape);
  auto values = returned<element_t<X>, rank>("top_k", policy, shape,
                                             [&](auto& out) { weft::top_k(policy, x, out, indices, k, comp); });
  return top_k_result<decltype(values), decltype(indices)>{std::move(values), std::move(indices)};
}

template <lines_or_operand X, operand Values, operand Indices, detail::parameter Comp = std::greater<>>
void top_k(const X& x, Values&& values, Indices&& indices, index k, Comp comp = {}) {
  weft::top_k(automatic, x, values, indices, k, comp);
}

template <lines_or_operand X, detail::parameter Comp = std::greater<>>
[[nodiscard]] auto top_k(const X& x, index k, Comp comp = {}) {
  return weft::top_k(automatic, x, k, comp);
}

}  // namespace weft

// weft::dot.
#pragma once

#include "weft/algorithms/reduce.hpp"
#include "weft/detail/device/maths.hpp"
#include "weft/views/broadcast.hpp"
#include "weft/views/transform.hpp"

namespace weft {
namespace detail {

/// Lines as the rows of a matrix, and a vector as one row that stretches.
template <lines_or_operand X>
auto lines_as_rows(const X& x) {
  if constexpr (is_lines<X>) {
    const auto input = to_line_input(x);
    return view<2, decltype(input.access())>(input.access(), input.shape(), input.view.owner());
  } else {
    return as_row(x);
  }
}

/// The products that dot() sums.
template <lines_or_operand X, lines_or_operand Y>
auto terms_of_dot(const X& x, const Y& y) {
  static_assert((is_lines<X> || rank_of<base_t<X>> == 1) && (is_lines<Y> || rank_of<base_t<Y>> == 1),
                "weft: dot needs vectors or lines; use matmul, weft::rows or views::flatten");
  if constexpr (is_lines<X> || is_lines<Y>) {
    return weft::rows(zip("dot", wide_product{}, lines_as_rows(x), lines_as_rows(y)));
  } else {
    return zip("dot", wide_product{}, x, y);
  }
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void dot(...) = delete;

/// The sum of the products of two vectors, of each line with its partner, or of each line with one vector. Outputs and
/// results are as for reduce(), and integers are multiplied in 64 bits too. Throws shape_error unless the sizes match.
template <policy P, lines_or_operand X, lines_or_operand Y, operand Out>
void dot(const P& policy, const X& x, const Y& y, Out&& out) {
  using namespace detail;
  const auto terms = terms_of_dot(x, y);
  using term = element_t<std::remove_const_t<decltype(terms)>>;
  call caller("dot", policy, {extent_of(base_of(x)), extent_of(base_of(y))});
  write_folds<P::choice, output_accumulator_t<term, term, plus, value_t<Out>>>(caller, terms, to_output(out), term{},
                                                                               plus{});
}

template <policy P, lines_or_operand X, lines_or_operand Y>
[[nodiscard]] auto dot(const P& policy, const X& x, const Y& y) {
  using namespace detail;
  const auto terms = terms_of_dot(x, y);
  using term = element_t<std::remove_const_t<decltype(terms)>>;
  return reduced<term>("dot", policy, terms, [&](call& caller, const auto& to) {
    write_folds<P::choice, term>(caller, terms, to, term{}, plus{});
  });
}

template <lines_or_operand X, lines_or_operand Y, operand Out>
void dot(const X& x, const Y& y, Out&& out) {
  weft::dot(automatic, x, y, out);
}

template <lines_or_operand X, lines_or_operand Y>
[[nodiscard]] auto dot(const X& x, const Y& y) {
  return weft::dot(automatic, x, y);
}

}  // namespace weft

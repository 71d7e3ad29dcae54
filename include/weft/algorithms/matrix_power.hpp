// weft::matrix_power.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <string>
#include <utility>

#include "weft/detail/dispatch/graphs/matrix_algebra.hpp"

namespace weft {
namespace detail {

/// Replaces `x` by its power `n`, taking the bits of `n` from the highest down.
template <class Algebra, class T>
void raise_in_place(const Algebra& algebra, const matrix_part<T>& x, std::uint64_t n) {
  // Only a product brings elements to 0 and 1, or to residues.
  constexpr bool normalises = one_of<typename Algebra::ring_type, or_and, modular>;
  algebra.caller.took("squaring");
  if (n == 0) return algebra.set_to_identity(x);
  if (n == 1 && !normalises) return;

  const scratch_matrix<T> first(algebra.caller, x.shape);
  const scratch_matrix<T> second(algebra.caller, n == 2 ? extent{} : x.shape);
  matrix_part<T> power = x;
  const auto multiply_by = [&](const matrix_part<T>& left) {
    const matrix_part<T> next = power.at.data == first.at.data ? second : first;
    algebra.multiply(left, power, next);
    power = next;
  };
  if (n == 1) {
    algebra.set_to_identity(second);
    multiply_by(second);
  }
  for (std::uint64_t bit = std::bit_floor(n) / 2; bit != 0; bit /= 2) {
    multiply_by(power);
    if ((n & bit) != 0) multiply_by(x);
  }
  algebra.copy(power, x);
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void matrix_power(...) = delete;

/// Writes the product of `n` copies of `a` over `ring` to `out`, which may overlap it. For n = 0 that is the identity.
/// Throws shape_error unless `a` is square and `out` has its shape, and value_error if `n` is negative.
template <policy P, operand A, operand Out, std::integral N, detail::ring_argument Ring = plus_times>
void matrix_power(const P& policy, const A& a, Out&& out, N n, const Ring& ring = {}) {
  using namespace detail;
  if (std::cmp_less(+n, 0)) throw value_error("matrix_power: n is " + std::to_string(n) + "; it must not be negative");
  rewrite_square("matrix_power", policy, to_input(a), to_output(out), ring, [&](const auto& chain, const auto& x) {
    raise_in_place(chain.algebra, x, static_cast<std::uint64_t>(n));
    chain.store(x);
  });
}

/// Returns the product of `n` copies of `a` over `ring`.
template <policy P, operand A, std::integral N, detail::ring_argument Ring = plus_times>
[[nodiscard]] auto matrix_power(const P& policy, const A& a, N n, const Ring& ring = {}) {
  return detail::returned<detail::power_t<Ring, A>, 2>("matrix_power", policy, detail::square_extent("matrix_power", a),
                                                       [&](auto& out) { weft::matrix_power(policy, a, out, n, ring); });
}

template <operand A, operand Out, std::integral N, detail::ring_argument Ring = plus_times>
void matrix_power(const A& a, Out&& out, N n, const Ring& ring = {}) {
  weft::matrix_power(automatic, a, out, n, ring);
}

template <operand A, std::integral N, detail::ring_argument Ring = plus_times>
[[nodiscard]] auto matrix_power(const A& a, N n, const Ring& ring = {}) {
  return weft::matrix_power(automatic, a, n, ring);
}

}  // namespace weft

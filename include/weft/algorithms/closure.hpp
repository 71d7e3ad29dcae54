// weft::closure.
#pragma once

#include "weft/detail/dispatch/graphs/close_integers.hpp"
#include "weft/detail/dispatch/graphs/close_reals.hpp"

namespace weft {
namespace detail {

template <class T, class Ring>
concept closes_as_reals = one_of<T, float, double> && best_path_by<Ring, plus, multiplies, minimum, maximum>;

template <class T, class Ring>
concept closes_as_integers = std::integral<T> && machine_numbers<T> && has_infinities<Ring>;

/// Stores the closure of `x`. Where Weft knows the semiring's operations, it guards against their overflow and
/// rounding.
template <class Chain, class T>
void close_and_store(const Chain& chain, const matrix_part<T>& x) {
  using algebra = typename Chain::algebra_type;
  using ring = typename algebra::ring_type;
  if constexpr (closes_as_reals<T, ring>) {
    close_reals(chain, x);
  } else if constexpr (closes_as_integers<T, ring>) {
    close_integers(chain, x);
  } else {
    require_no_improving_cycle(floyd_warshall<algebra>::run(chain.algebra, x),
                               floating<T> ? "; with these functors, rounding alone may be the cause" : "");
    chain.store(x);
  }
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void closure(...) = delete;

/// Writes the sum over `ring` of the paths of any length between each two nodes to `out`, which may overlap `a`. Waits
/// for the GPU. Throws shape_error unless `a` is square and `out` has its shape, and value_error, with `out` untouched,
/// if a cycle improves for ever or the length of a best path does not fit `out`.
template <policy P, operand A, operand Out, detail::ring_argument Ring>
void closure(const P& policy, const A& a, Out&& out, const Ring& ring) {
  using namespace detail;
  static_assert(one_of<Ring, min_plus, max_plus, max_min, or_and> || is_from_functors<Ring>,
                "weft: this semiring has no closure; use min_plus, max_plus, max_min or or_and, or else matrix_power");
  const waiting_call waiting("closure", policy.stream());
  rewrite_square("closure", policy, to_input(a), to_output(out), ring,
                 [](const auto& chain, const auto& x) { close_and_store(chain, x); });
}

/// Returns the closure of `a` over `ring`: under min_plus, the length of the shortest path between each two nodes.
template <policy P, operand A, detail::ring_argument Ring>
[[nodiscard]] auto closure(const P& policy, const A& a, const Ring& ring) {
  return detail::returned<detail::power_t<Ring, A>, 2>("closure", policy, detail::square_extent("closure", a),
                                                       [&](auto& out) { weft::closure(policy, a, out, ring); });
}

template <operand A, operand Out, detail::ring_argument Ring>
void closure(const A& a, Out&& out, const Ring& ring) {
  weft::closure(automatic, a, out, ring);
}

template <operand A, detail::ring_argument Ring>
[[nodiscard]] auto closure(const A& a, const Ring& ring) {
  return weft::closure(automatic, a, ring);
}

}  // namespace weft

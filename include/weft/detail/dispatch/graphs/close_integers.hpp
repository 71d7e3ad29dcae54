// closure on integers. Their sums saturate, so a first run is kept only if no best path can have overflowed.
#pragma once

#include <cstdint>
#include <type_traits>

#include "weft/detail/dispatch/graphs/distance_range.hpp"
#include "weft/detail/dispatch/graphs/exact_paths.hpp"
#include "weft/detail/dispatch/graphs/floyd_warshall.hpp"

namespace weft::detail {

/// Closes the weights `x` again in a type in which no sum overflows, and stores the result.
template <class Chain, class T>
void close_wider(const Chain& chain, const matrix_part<T>& x) {
  using ring = typename Chain::algebra_type::ring_type;
  using out = typename Chain::output_type;
  using wide = std::conditional_t<(sizeof(T) < 8), std::int64_t, sum_t<T>>;
  using wide_algebra = matrix_algebra<Chain::algebra_type::chosen, wide, ring>;
  call& caller = chain.algebra.caller;
  const scratch_matrix<wide> weights(caller, x.shape);
  chain.algebra.convert(read_only(x.at), weights.at, x.shape);
  if constexpr (sizeof(T) < 8) {
    require_no_improving_cycle(floyd_warshall<wide_algebra>::run(wide_algebra{caller, {}}, weights));
    store_distances(chain, weights);
  } else {
    constexpr bool as_unsigned = std::is_unsigned_v<out> && prefers_least<ring>;
    using result =
        std::conditional_t<floating<out>, double, std::conditional_t<as_unsigned, std::uint64_t, std::int64_t>>;
    const scratch_matrix<result> distances(caller, x.shape);
    const exact_verdict verdict = close_exactly<wide, result>(caller, weights, distances, prefers_least<ring>);
    require_no_improving_cycle(verdict.improving);
    require_distances_fit<out, result>(verdict.fits);
    store_distances(chain, distances);
  }
}

/// Whether `x`, a closure under extreme_times, has a product that saturated.
template <class Algebra, class T>
bool has_saturated(const Algebra& algebra, const matrix_part<T>& x) {
  if constexpr (!prefers_least<typename Algebra::ring_type>) {
    return survey_of<Algebra::chosen>(algebra.caller, read_only(x.at), x.shape).greatest == largest<T>;
  } else {
    // Such a product reads as no path, between two nodes that two shorter paths do join.
    const scratch_matrix<T> paths(algebra.caller, x.shape);
    const scratch_matrix<T> joined(algebra.caller, x.shape);
    algebra.transform(read_only(x.at), paths.at, x.shape, as_unit_path<T>{algebra.constants.zero});
    algebra.multiply(paths, paths, joined);
    const mapped_access<differs<T>, strided<const T>, strided<const T>> lost{
        list_of(read_only(paths.at), read_only(joined.at)), {}};
    return survey_of<Algebra::chosen>(algebra.caller, lost, x.shape).greatest != 0;
  }
}

/// Stores the closure of `x`, a copy of the chain's input.
template <class Chain, std::integral T>
void close_integers(const Chain& chain, const matrix_part<T>& x) {
  using algebra = typename Chain::algebra_type;
  using ring = typename algebra::ring_type;
  // Saturation only ever makes a walk look worse than it is, so a cycle that is seen to improve does.
  if constexpr (best_path_by<ring, plus>) {
    const auto verdict = floyd_warshall<algebra>::survey_and_run(chain.algebra, x);
    require_no_improving_cycle(verdict.improving);
    if (!stayed_in_range(chain.algebra, x, verdict.weights)) {
      chain.load(x);
      return close_wider(chain, x);
    }
  } else {
    require_no_improving_cycle(floyd_warshall<algebra>::run(chain.algebra, x));
    if constexpr (best_path_by<ring, multiplies>) {
      require_distances_fit<typename Chain::output_type, T>(!has_saturated(chain.algebra, x));
    }
  }
  store_distances(chain, x);
}

}  // namespace weft::detail

// closure on floats. A first run is kept only if rounding cannot have hidden a cycle, made one up, or crept round one.
#pragma once

#include <cmath>
#include <limits>
#include <optional>

#include "weft/detail/dispatch/graphs/distance_range.hpp"
#include "weft/detail/dispatch/graphs/dominant_edges.hpp"
#include "weft/detail/dispatch/graphs/exact_paths.hpp"
#include "weft/detail/dispatch/graphs/floyd_warshall.hpp"

namespace weft::detail {

/// Whether no sum can cancel the leading digits of one that was rounded: either all weights have one sign, or they
/// have so few digits that two paths sum exactly.
template <class T>
bool sums_safely(const survey<T>& weights, index nodes) {
  const long double longest = 2 * magnitude_of(weights) * static_cast<long double>(nodes);
  return !weights.has_both_signs() ||
         longest <= std::ldexp(static_cast<long double>(weights.grain), std::numeric_limits<T>::digits);
}

/// `ring` with no functor that is fixed to a type, as std::multiplies<float> is.
template <class Ring>
auto at_any_width(const Ring& ring) {
  if constexpr (is_from_functors<Ring>) {
    return semiring{named(ring.add), named(ring.multiply), ring.zero, ring.one};
  } else {
    return ring;
  }
}

/// floyd_warshall::run() in double, on factors that are each made worse by the most that rounding can make them
/// better. So a cycle that improves here does so in exact arithmetic too.
template <choice Choice, class T, class Ring>
std::optional<index> close_cautiously(const matrix_algebra<Choice, T, Ring>& algebra, const matrix_part<T>& x) {
  // A factor goes through one multiplication for each squaring of each block, and through four more as blocks are
  // joined. Each rounds by half an epsilon, which leaves room for the further squaring of a semiring of functors.
  const index roundings = (bits_for(widest_squared) + 4) * ceil_div(x.shape.rows, widest_squared);
  const double margin = static_cast<double>(roundings) * std::numeric_limits<double>::epsilon();

  using wide_algebra = matrix_algebra<Choice, double, decltype(at_any_width(algebra.ring))>;
  const wide_algebra wide{algebra.caller, at_any_width(algebra.ring)};
  const scratch_matrix<double> worse(wide.caller, x.shape);
  wide.transform(read_only(x.at), worse.at, x.shape, moved_by{prefers_least<Ring> ? margin : -margin});
  const auto improving = floyd_warshall<wide_algebra>::run(wide, worse);
  wide.convert(read_only(worse.at), x.at, x.shape);
  return improving;
}

/// Keeps the closure that a `first` run left in `x` if it can be trusted. Otherwise calls `reload()`, which puts the
/// weights back, and closes them with more care. Throws value_error if there is no closure.
template <class Out, class Algebra, class T, class Reload>
void confirm_or_redo(const Algebra& algebra, const matrix_part<T>& x, const surveyed_verdict<T>& first,
                     const Reload& reload) {
  using ring = typename Algebra::ring_type;
  if constexpr (best_path_by<ring, plus>) {
    // An improving cycle is gone round up to `widest_squared` times before it is noted, and must be finite then.
    if (!sums_safely(first.weights, x.shape.rows) || !stayed_in_range(algebra, x, first.weights, 2 * widest_squared)) {
      reload();
      const exact_verdict exact = close_exactly<T, T>(algebra.caller, x, x, prefers_least<ring>);
      require_no_improving_cycle(exact.improving);
      return require_distances_fit<Out, T>(exact.fits);
    }
  } else if constexpr (best_path_by<ring, multiplies>) {
    if (first.improving) {  // Rounding alone can make a cycle whose product is 1 seem to improve.
      reload();
      return require_no_improving_cycle(close_cautiously(algebra, x));
    }
  }
  require_no_improving_cycle(first.improving);
}

/// The weight that makes any path through it the best there can be, or NaN if Ring has none.
template <class T, class Ring>
T unbeatable_weight() {
  if constexpr (!best_path_by<Ring, plus, multiplies>) {
    return std::numeric_limits<T>::quiet_NaN();
  } else if constexpr (prefers_least<Ring>) {
    return best_path_by<Ring, plus> ? bottom<T>() : T{0};
  } else {
    return top<T>();
  }
}

/// Stores the closure of `x`, a copy of the chain's input.
template <class Chain, std::floating_point T>
void close_reals(const Chain& chain, const matrix_part<T>& x) {
  using closer = floyd_warshall<typename Chain::algebra_type>;
  using out = typename Chain::output_type;
  const auto& algebra = chain.algebra;
  const special_weights<T> special{algebra.constants.zero,
                                   unbeatable_weight<T, typename Chain::algebra_type::ring_type>()};
  const auto first = closer::survey_and_run(algebra, x);
  if (!first.weights.has_nan && !first.weights.has(special.unbeatable)) {
    confirm_or_redo<out>(algebra, x, first, [&] { chain.load(x); });
  } else {
    const scratch_matrix<T> weights(algebra.caller, x.shape);
    chain.load(weights);
    const auto load_the_rest = [&] { copy_ordinary_edges<T>(algebra.caller, weights, x, special); };
    load_the_rest();
    confirm_or_redo<out>(algebra, x, closer::survey_and_run(algebra, x), load_the_rest);
    require_no_improving_cycle(apply_dominant_edges<T>(algebra.caller, weights, x, special));
  }
  store_distances(chain, x);
}

}  // namespace weft::detail

// Whether closure's distances fit the type that they were summed in, and the output.
#pragma once

#include <cmath>
#include <string>

#include "weft/detail/dispatch/graphs/matrix_algebra.hpp"
#include "weft/detail/dispatch/graphs/survey.hpp"

namespace weft::detail {

/// Whether `x`, the closure of the surveyed weights under min_plus or max_plus, surely lost nothing to overflow.
/// `room` is how many times the longest path must fit the type.
template <class Algebra, class T>
bool stayed_in_range(const Algebra& algebra, const matrix_part<T>& x, const survey<T>& weights, index room = 1) {
  using ring = typename Algebra::ring_type;
  const auto limit = static_cast<long double>(largest<T>) / static_cast<long double>(room);
  if (magnitude_of(weights) * static_cast<long double>(x.shape.rows) < limit) return true;
  if ((prefers_least<ring> ? weights.least : weights.greatest) != T{0}) return false;
  // No edge improves a path, so overflow can only have turned a distance into "no path". The first such pair along a
  // best path is one edge beyond a distance that fits.
  const auto found = survey_of<Algebra::chosen>(algebra.caller, read_only(x.at), x.shape, finite_range_in<T, ring>());
  return !(found.has_top || found.has_bottom) || magnitude_of(found) + magnitude_of(weights) < limit;
}

/// Throws value_error unless `fits`. T is the type that the distances are computed in.
template <class Out, class T>
void require_distances_fit(bool fits) {
  if (fits) return;
  const char* advice = "pass a wider output, such as a matrix of double";
  if (std::integral<T> && std::integral<Out> && sizeof(Out) < 8) {
    advice = "pass a wider output, such as a matrix of std::int64_t";
  } else if (std::same_as<Out, double>) {
    advice = "there is no wider output, so scale the weights down";
  }
  throw value_error(std::string("closure: a distance does not fit the output; ") + advice);
}

/// Whether each of the surveyed values keeps its meaning in Ring when it is converted to Out.
template <class Out, class Ring, class T>
bool all_fit(const survey<T>& found) {
  if constexpr (floating<Out>) {
    const auto stays_finite = [](T x) { return std::isfinite(static_cast<computed_t<Out>>(convert<Out>(x))); };
    return stays_finite(found.least) && stays_finite(found.greatest);
  } else {
    // Under max_plus an unsigned 0 is a length, so it cannot stand for no path.
    constexpr bool holds_bottom = has_infinite_bottom<Ring> && (std::is_signed_v<Out> || !one_of<Ring, max_plus>);
    const auto [low, high] = finite_range_in<Out, Ring>();
    const auto whole = [](auto x) { return std::trunc(static_cast<long double>(x)); };
    return !found.has_nan && (!found.has_top || has_infinite_top<Ring>) && (!found.has_bottom || holds_bottom) &&
           whole(found.least) >= whole(low) && whole(found.greatest) <= whole(high);
  }
}

/// `chain.store(x)`, unless a distance would overflow the output or pass for the semiring's zero.
template <class Chain, class T>
void store_distances(const Chain& chain, const matrix_part<T>& x) {
  using algebra = typename Chain::algebra_type;
  using ring = typename algebra::ring_type;
  using out = typename Chain::output_type;
  if constexpr (has_infinities<ring> && real_number<out>) {
    bool has_finite_zero = false;
    if constexpr (Chain::translates) has_finite_zero = chain.zero.means_no_path() && !chain.zero.is_infinite();
    if (has_finite_zero || !std::same_as<T, out>) {
      const auto found =
          survey_of<algebra::chosen>(chain.algebra.caller, read_only(x.at), x.shape, finite_range_in<T, ring>());
      if constexpr (Chain::translates) {
        if (has_finite_zero &&
            chain.zero.template as<T>().absorbs(prefers_least<ring> ? found.greatest : found.least)) {
          throw value_error(
              "closure: a distance reaches the semiring's zero, which means no path; use an infinity as the zero, "
              "with a wider output if need be");
        }
      }
      require_distances_fit<out, T>(all_fit<out, ring>(found));
    }
  }
  chain.store(x);
}

}  // namespace weft::detail

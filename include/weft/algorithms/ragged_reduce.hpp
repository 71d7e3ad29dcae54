// The reductions of segments and groups.
#pragma once

#include "weft/algorithms/min_max.hpp"
#include "weft/algorithms/statistics.hpp"
#include "weft/detail/dispatch/ragged/reductions.hpp"

namespace weft {

#define WEFT_DEFINE_RAGGED_REDUCTION(name, ...)                              \
  template <policy P, ragged X, class... Rest>                               \
  [[nodiscard]] auto name(const P& policy, const X& x, Rest&&... rest) {     \
    if constexpr (detail::starts_with_output<X, Rest...>) {                  \
      detail::reduce_ragged_into<__VA_ARGS__>(#name, policy, x, rest...);    \
    } else {                                                                 \
      return detail::reduced_ragged<__VA_ARGS__>(#name, policy, x, rest...); \
    }                                                                        \
  }                                                                          \
  WEFT_DEFINE_DEFAULT_POLICY(name, ragged)

// Each has the parameters and types that it has for other lines, and gives an element for each line of a vector, or a
// row for each line of a matrix. Each throws shape_error unless `out`, which may overlap any input, has that shape.

/// `reduce([policy,] x[, out][, init[, op]])`. An empty line gives `init`.
WEFT_DEFINE_RAGGED_REDUCTION(reduce, detail::ragged_totals)

/// `mean([policy,] x[, out])` and `variance([policy,] x[, out][, ddof])`. An empty line gives NaN.
WEFT_DEFINE_RAGGED_REDUCTION(mean, detail::ragged_means)
WEFT_DEFINE_RAGGED_REDUCTION(variance, detail::ragged_variances)

/// An empty line gives the greatest value of the type for `min`, and the least for `max`.
WEFT_DEFINE_RAGGED_REDUCTION(min, detail::ragged_extremes<false>)
WEFT_DEFINE_RAGGED_REDUCTION(max, detail::ragged_extremes<true>)

/// A position within its segment, or for a group within the whole input. An empty line gives -1.
WEFT_DEFINE_RAGGED_REDUCTION(argmin, detail::ragged_positions<false>)
WEFT_DEFINE_RAGGED_REDUCTION(argmax, detail::ragged_positions<true>)

#undef WEFT_DEFINE_RAGGED_REDUCTION

}  // namespace weft

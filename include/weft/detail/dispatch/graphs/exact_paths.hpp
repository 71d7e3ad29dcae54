// Shortest and longest paths with no rounding and no overflow, for the weights that closure's own type cannot sum.
#pragma once

#include <optional>

#include "weft/detail/dispatch/graphs/matrix_algebra.hpp"

namespace weft::detail {

struct exact_verdict {
  std::optional<index> improving;  ///< A node whose round trips improve for ever.
  bool fits;                       ///< Whether every distance is a finite value of the result's type.
};

/// Writes the closure of `weights` under min_plus, or max_plus unless `least`, to `result`, which may be the same
/// matrix. Each distance is rounded once. Every weight must be finite or "no edge". Waits.
/// The library has this from float and double to themselves, and from 64-bit integers to those and to double.
template <class T, class Result>
exact_verdict close_exactly(call& caller, const matrix_part<T>& weights, const matrix_part<Result>& result, bool least);

}  // namespace weft::detail

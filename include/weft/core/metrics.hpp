// The named distances. Each is a semiring whose multiply takes a difference, so every product path computes it.
#pragma once

#include "weft/core/semirings.hpp"
#include "weft/detail/device/numbers.hpp"

namespace weft {
namespace detail {

struct metric_tag : semiring_tag {
  bool saturates = false;  ///< Whether an integer distance that is too large goes unreported.
};

}  // namespace detail

// A distance between integers is an int64, and a value_error if it does not fit. One between half types is a float.

/// The sum of the squared differences.
struct squared_l2 : detail::metric_tag {};

/// The sum of the absolute differences.
struct l1 : detail::metric_tag {};

/// The greatest absolute difference.
struct chebyshev : detail::metric_tag {};

}  // namespace weft

// The named functors.
#pragma once

#include "weft/detail/device/operators.hpp"

namespace weft {

/// The lesser of two values, or NaN if either is NaN.
struct minimum : detail::extreme<true> {};

/// The greater of two values, or NaN if either is NaN.
struct maximum : detail::extreme<false> {};

}  // namespace weft

// weft::infinity.
#pragma once

#include "weft/detail/device/numbers.hpp"

namespace weft {

/// IEEE infinity, or the largest integer.
template <class T>
inline constexpr T infinity = detail::infinite<T>;

}  // namespace weft

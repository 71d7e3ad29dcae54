// The named orders, as every path of sort, argsort and top_k shares them.
#pragma once

#include "weft/detail/device/jobs.hpp"
#include "weft/detail/device/numbers.hpp"
#include "weft/detail/device/words.hpp"

namespace weft::detail {

/// `<` on numbers, with every NaN equal to every other and above the rest.
struct ascending {
  template <class T>
  WEFT_DEVICE WEFT_INLINE bool operator()(const T& a, const T& b) const {
    if constexpr (floating<T>) {
      return !(static_cast<computed_t<T>>(a) >= static_cast<computed_t<T>>(b)) && !is_nan(a);
    } else {
      return a < b;
    }
  }
};

template <std::floating_point T>
WEFT_DEVICE WEFT_INLINE bool is_negative_zero(T x) {
  if constexpr (sizeof(T) == 4) {
    return same_bits<std::uint32_t>(x) == 0x80000000;  // One comparison, where the line below takes two.
  } else {
    return x == 0 && std::signbit(x);
  }
}

/// Whether `a` comes strictly before `b`.
template <class Less, class T>
WEFT_DEVICE WEFT_INLINE bool precedes(const ordering<Less>& order, const T& a, const T& b) {
  if constexpr (std::same_as<Less, ascending>) {
    return order.reversed ? order.less(b, a) : order.less(a, b);
  } else {
    return static_cast<bool>(order.less(a, b));
  }
}

}  // namespace weft::detail

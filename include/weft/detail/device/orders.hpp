// The named orders, as every path of sort, argsort and top_k shares them.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <type_traits>

#include "weft/core/functors.hpp"
#include "weft/detail/device/jobs.hpp"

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
    std::uint32_t bits = 0;  // One comparison, where the line below takes two.
    memcpy(&bits, &x, sizeof(T));
    return bits == 0x80000000;
  } else {
    return x == 0 && std::signbit(x);
  }
}

/// Whether comparing two T as U, or as they are if U is void, orders them as T.
template <class U, class T>
concept compares_exactly =
    std::is_void_v<U> || std::same_as<U, T> ||
    (std::is_arithmetic_v<U> && (floating<U> || std::integral<T>) && holds_all_of<U, computed_t<T>>);

/// 1 if Comp is a `less` that suits T, -1 if it is such a `greater`, and otherwise 0.
template <class Comp, class T>
inline constexpr int direction_of =
    std::same_as<Comp, std::ranges::less> ? 1 : (std::same_as<Comp, std::ranges::greater> ? -1 : 0);
template <class U, class T>
inline constexpr int direction_of<std::less<U>, T> = compares_exactly<U, T> ? 1 : 0;
template <class U, class T>
inline constexpr int direction_of<std::greater<U>, T> = -direction_of<std::less<U>, T>;
template <class U, class T>
inline constexpr int direction_of<::cuda::std::less<U>, T> = direction_of<std::less<U>, T>;
template <class U, class T>
inline constexpr int direction_of<::cuda::std::greater<U>, T> = -direction_of<std::less<U>, T>;

/// The order that `comp` gives elements of T. `less` and `greater` on numbers are one type, and so share kernels.
template <class T, class Comp>
auto ordering_for(const Comp& comp) {
  if constexpr (real_number<T> && direction_of<Comp, T> != 0) {
    return ordering<ascending>{{}, (direction_of<Comp, T> < 0)};
  } else {
    static_assert(std::is_constructible_v<bool, result_t<Comp, T, T>>, "weft: a comparator must return a bool");
    return ordering<Comp>{comp, false};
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

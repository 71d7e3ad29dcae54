// The named orders, as every path of sort, argsort and top_k shares them.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <type_traits>

#include "weft/core/functors.hpp"
#include "weft/core/jobs.hpp"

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

template <class F, class... Candidates>
concept one_of = (std::same_as<F, Candidates> || ...);

template <class Comp, class T>
concept names_less =
    one_of<Comp, std::less<>, std::less<T>, std::ranges::less, ::cuda::std::less<>, ::cuda::std::less<T>>;

template <class Comp, class T>
concept names_greater = one_of<Comp, std::greater<>, std::greater<T>, std::ranges::greater, ::cuda::std::greater<>,
                               ::cuda::std::greater<T>>;

/// The order that `comp` gives elements of T. `less` and `greater` on numbers are one type, and so share kernels.
template <class T, class Comp>
auto ordering_for(const Comp& comp) {
  if constexpr (real_number<T> && (names_less<Comp, T> || names_greater<Comp, T>)) {
    return ordering<ascending>{{}, names_greater<Comp, T>};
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

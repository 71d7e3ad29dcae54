// Which comparators are the named orders.
#pragma once

#include <functional>

#include "weft/detail/device/functor_result.hpp"
#include "weft/detail/device/orders.hpp"
#include "weft/detail/device/twins.hpp"

namespace weft::detail {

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

}  // namespace weft::detail

// Weft's own functors for comparisons, logic and choice.
#pragma once

#include "weft/detail/device/operators.hpp"

namespace weft::detail {

/// What a number is compared with an Other as. A float would not hold a wide integer.
template <class T, class Other>
using compared_t = std::common_type_t<computed_t<T>, computed_t<Other>,
                                      std::conditional_t<std::integral<T> && (sizeof(T) > 2), double, float>,
                                      std::conditional_t<std::integral<Other> && (sizeof(Other) > 2), double, float>>;

// Numbers are compared by value, so -1 is less than any unsigned integer.
#define WEFT_COMPARISON(name, op, by_value)                               \
  struct name {                                                           \
    template <class A, class B>                                           \
    WEFT_DEVICE constexpr bool operator()(const A& a, const B& b) const { \
      if constexpr (both_integers<A, B>) {                                \
        return std::by_value(+a, +b);                                     \
      } else if constexpr (real_number<A> && real_number<B>) {            \
        using common = compared_t<A, B>;                                  \
        return convert<common>(a) op convert<common>(b);                  \
      } else if constexpr (complex_like<A> && real_number<B>) {           \
        return a op convert<A>(b);                                        \
      } else {                                                            \
        return a op b;                                                    \
      }                                                                   \
    }                                                                     \
  }
WEFT_COMPARISON(less, <, cmp_less);
WEFT_COMPARISON(less_equal, <=, cmp_less_equal);
WEFT_COMPARISON(greater, >, cmp_greater);
WEFT_COMPARISON(greater_equal, >=, cmp_greater_equal);
WEFT_COMPARISON(equal_to, ==, cmp_equal);
WEFT_COMPARISON(not_equal_to, !=, cmp_not_equal);
#undef WEFT_COMPARISON

/// `<` with NaN above everything, or if Direction is -1 its reverse.
template <int Direction>
struct in_sorted_order {
  template <class A, class B>
  WEFT_DEVICE WEFT_INLINE bool operator()(const A& a, const B& b) const {
    return Direction > 0 ? !greater_equal{}(a, b) && !is_nan(a) : !greater_equal{}(b, a) && !is_nan(b);
  }
};

/// Any number but 0 is true, and so is NaN.
struct truth {
  template <class T>
  WEFT_DEVICE constexpr bool operator()(const T& x) const {
    if constexpr (complex_like<T>) {
      return x != T{};
    } else {
      return static_cast<bool>(static_cast<computed_t<T>>(x));
    }
  }
};

struct logical_not {
  template <class T>
  WEFT_DEVICE constexpr bool operator()(const T& x) const {
    return !truth{}(x);
  }
};

struct logical_and {
  template <class A, class B>
  WEFT_DEVICE constexpr bool operator()(const A& a, const B& b) const {
    return truth{}(a) && truth{}(b);
  }
};

struct logical_or {
  template <class A, class B>
  WEFT_DEVICE constexpr bool operator()(const A& a, const B& b) const {
    return truth{}(a) || truth{}(b);
  }
};

/// The type of `c ? a : b`. A half type beside another is a float, and an integer beside a complex number is complex.
template <class A, class... Rest>
struct common_element : std::conditional_t<(std::same_as<A, Rest> && ...), std::type_identity<A>,
                                           std::common_type<computed_t<A>, computed_t<Rest>...>> {};

template <class... Ts>
using common_element_t = typename common_element<Ts...>::type;

struct choose {
  template <class Mask, class A, class B>
  WEFT_DEVICE common_element_t<A, B> operator()(const Mask& mask, const A& a, const B& b) const {
    using common = common_element_t<A, B>;
    return truth{}(mask) ? convert<common>(a) : convert<common>(b);
  }
};

struct clamped {
  template <class T, class Low, class High>
  WEFT_DEVICE common_element_t<T, Low, High> operator()(const T& x, const Low& low, const High& high) const {
    using common = common_element_t<T, Low, High>;
    const auto limit = [](const auto& bound) {  // A negative bound must not wrap in an unsigned type.
      if constexpr (std::is_unsigned_v<common> && std::is_signed_v<std::remove_cvref_t<decltype(bound)>>) {
        return static_cast<common>(bound < 0 ? 0 : bound);
      } else {
        return convert<common>(bound);
      }
    };
    return extreme<true>{}(extreme<false>{}(limit(x), limit(low)), limit(high));
  }
};

template <class To>
struct cast_to {
  template <class From>
  WEFT_DEVICE To operator()(const From& x) const {
    return convert<To>(x);
  }
};

}  // namespace weft::detail

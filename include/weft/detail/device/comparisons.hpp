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
      } else if constexpr (real_number<A> && complex_like<B>) {           \
        return convert<B>(a) op b;                                        \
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

/// The type of `c ? a : b`, except where that would lose a sign that 64 bits can keep, or digits of a real number
/// beside a complex one. A half type beside another is a float.
template <class A, class... Rest>
constexpr auto common_element() {
  if constexpr ((std::same_as<A, Rest> && ...)) {
    return std::type_identity<A>{};
  } else {
    using common = std::common_type_t<computed_t<A>, computed_t<Rest>...>;
    if constexpr (complex_like<common> && (std::same_as<A, double> || ... || std::same_as<Rest, double>)) {
      return std::type_identity<wider_t<common, double>>{};
    } else if constexpr (std::same_as<common, unsigned> && (std::is_signed_v<A> || ... || std::is_signed_v<Rest>)) {
      return std::type_identity<std::int64_t>{};
    } else {
      return std::type_identity<common>{};
    }
  }
}

template <class... Ts>
using common_element_t = typename decltype(common_element<Ts...>())::type;

struct choose {
  template <class Mask, class A, class B>
  WEFT_DEVICE common_element_t<A, B> operator()(const Mask& mask, const A& a, const B& b) const {
    using common = common_element_t<A, B>;
    return truth{}(mask) ? convert<common>(a) : convert<common>(b);
  }
};

struct clamped {
  /// A bound such as a size must not make negative elements unsigned.
  template <class T, class Low, class High, class Common = common_element_t<T, Low, High>>
  using result = std::conditional_t<std::is_unsigned_v<Common> && std::is_signed_v<T>, std::int64_t, Common>;

  template <class T, class Low, class High>
  WEFT_DEVICE result<T, Low, High> operator()(const T& x, const Low& low, const High& high) const {
    using common = result<T, Low, High>;
    return extreme<true>{}(extreme<false>{}(convert<common>(x), saturated<common>(low)), saturated<common>(high));
  }

 private:
  template <class To, class From>
  WEFT_DEVICE static To saturated(const From& x) {
    if constexpr (both_integers<To, From>) {
      if (std::cmp_less(+x, +To{smallest<To>})) return smallest<To>;
      if (std::cmp_greater(+x, +To{largest<To>})) return largest<To>;
    }
    return convert<To>(x);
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

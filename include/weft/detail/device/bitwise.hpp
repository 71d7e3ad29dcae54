// Weft's own functors for the bitwise operators, which have no undefined case.
#pragma once

#include "weft/detail/device/operators.hpp"

namespace weft::detail {

// Two masks give a mask. An int would pass for indices, and its ~ would never be false.
#define WEFT_BITWISE_FUNCTOR(name, op)                                                                                \
  struct name {                                                                                                       \
    template <class A, class B>                                                                                       \
    WEFT_DEVICE constexpr auto operator()(const A& a, const B& b) const {                                             \
      static_assert(!floating<A> && !floating<B>, "weft: " #op " needs integers; for masks use && || !");             \
      return static_cast<std::conditional_t<std::same_as<A, bool> && std::same_as<B, bool>, bool, decltype(a op b)>>( \
          a op b);                                                                                                    \
    }                                                                                                                 \
  }
WEFT_BITWISE_FUNCTOR(bit_and, &);
WEFT_BITWISE_FUNCTOR(bit_or, |);
WEFT_BITWISE_FUNCTOR(bit_xor, ^);
#undef WEFT_BITWISE_FUNCTOR

struct bit_not {
  template <class T>
  WEFT_DEVICE constexpr auto operator()(const T& x) const {
    static_assert(!std::same_as<T, bool>, "weft: ~ of a bool is never false; to turn a mask round, write !mask");
    return ~x;
  }
};

/// A count that is negative, or the width or more, shifts every bit out.
template <bool Left>
struct shift_bits {
  template <class A, class B>
  WEFT_DEVICE constexpr auto operator()(const A& a, const B& count) const {
    static_assert(both_integers<A, B>, "weft: << and >> need integers");
    using result = decltype(+a);
    const result x = a;
    if (static_cast<std::uint64_t>(count) < 8 * sizeof(result)) return Left ? x << count : x >> count;
    return !Left && std::cmp_less(x, 0) ? static_cast<result>(-1) : result{0};
  }
};

struct shift_left : shift_bits<true> {};
struct shift_right : shift_bits<false> {};

}  // namespace weft::detail

// Weft's own functors for the arithmetic operators, which have no undefined case.
#pragma once

#include "weft/detail/device/numbers.hpp"

namespace weft::detail {

template <class A, class B>
concept both_integers = std::integral<A> && std::integral<B>;

/// C++ finds no operator between a half type and another number, so such a pair is computed in float.
template <class Other, class T>
WEFT_HOST_DEVICE constexpr decltype(auto) beside(const T& x) {
  if constexpr (half_like<T> && !std::same_as<T, Other>) {
    return static_cast<float>(x);
  } else {
    return x;
  }
}

// Arithmetic with the result types of C++, where integers wrap and do not overflow.
#define WEFT_WRAPPING_FUNCTOR(name, op)                                                        \
  struct name {                                                                                \
    template <class A, class B>                                                                \
    WEFT_DEVICE constexpr auto operator()(const A& a, const B& b) const {                      \
      using result = decltype(beside<B>(a) op beside<A>(b));                                   \
      if constexpr (both_integers<A, B>) {                                                     \
        using bits = std::make_unsigned_t<result>;                                             \
        return static_cast<result>(static_cast<bits>(a) op static_cast<bits>(b));              \
      } else if constexpr (std::is_arithmetic_v<result> && real_number<A> && real_number<B>) { \
        return static_cast<result>(a) op static_cast<result>(b);                               \
      } else {                                                                                 \
        return a op b;                                                                         \
      }                                                                                        \
    }                                                                                          \
  }
WEFT_WRAPPING_FUNCTOR(plus, +);
WEFT_WRAPPING_FUNCTOR(minus, -);
WEFT_WRAPPING_FUNCTOR(multiplies, *);
#undef WEFT_WRAPPING_FUNCTOR

// Integer division has no undefined case: by 0 it gives 0, and the lowest value over -1 wraps.
struct divides {
  template <class A, class B>
  WEFT_DEVICE constexpr auto operator()(const A& a, const B& b) const {
    using result = decltype(beside<B>(a) / beside<A>(b));
    if constexpr (both_integers<A, B>) {
      const auto x = static_cast<result>(a);
      const auto y = static_cast<result>(b);
      if constexpr (std::is_signed_v<result>) {
        if (y == -1) return minus{}(result{0}, x);
      }
      return y == 0 ? result{0} : x / y;
    } else if constexpr (std::is_arithmetic_v<result> && real_number<A> && real_number<B>) {
      return static_cast<result>(a) / static_cast<result>(b);
    } else {
      return a / b;
    }
  }
};

struct modulus {
  template <class A, class B>
  WEFT_DEVICE constexpr auto operator()(const A& a, const B& b) const {
    static_assert(!floating<A> && !floating<B>, "weft: % needs integers; write x - y * floor(x / y)");
    if constexpr (both_integers<A, B>) {
      using result = decltype(a % b);
      const auto y = static_cast<result>(b);
      const bool undefined = y == 0 || (std::is_signed_v<result> && y == static_cast<result>(-1));
      return undefined ? result{0} : static_cast<result>(a) % y;
    } else {
      return a % b;
    }
  }
};

/// Op as a twin that is fixed to T computes it: the operands and the result are converted to T.
template <class Op, class T>
struct fixed_to {
  template <class A, class B>
  WEFT_DEVICE T operator()(const A& a, const B& b) const {
    return convert<T>(Op{}(convert<T>(a), convert<T>(b)));
  }
};

struct negate {
  template <class T>
  WEFT_DEVICE constexpr auto operator()(const T& x) const {
    if constexpr (std::integral<T>) {
      return minus{}(0, x);
    } else {
      return -x;
    }
  }
};

template <bool Least>
struct extreme {
  template <class A, class B>
  WEFT_HOST_DEVICE WEFT_INLINE auto operator()(const A& a, const B& b) const {
    if constexpr (!std::same_as<A, B>) {
      using common = element_of<A, B>;
      return (*this)(convert<common>(a), convert<common>(b));
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    } else if constexpr (std::same_as<A, float>) {
      float result;  // One instruction, where the comparisons below take three.
      if constexpr (Least) {
        asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
      } else {
        asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
      }
      return result;
#endif
    } else {
      return (Least ? b < a : a < b) || (is_nan(b) && !is_nan(a)) ? b : a;
    }
  }
};

}  // namespace weft::detail

// The functions of <cmath> as functors, with the result types of the standard library's.
// They are constexpr only because nvcc would otherwise show their deduced return types to the host compiler as void.
#pragma once

#include "weft/core/functors.hpp"

namespace weft::detail {

/// What <cmath> computes these arguments in: float if all are, and otherwise double.
template <class... Ts>
using maths_t = std::conditional_t<(std::same_as<computed_t<Ts>, float> && ...), float, double>;

enum class maths_function : std::uint8_t {
  sqrt,
  floor,
  ceil,
  round,
  exp,
  expm1,
  log,
  log1p,
  sin,
  cos,
  tanh,
  erf,
  atan2,
  pow
};

#ifdef WEFT_BACKEND_CPU
/// Sets `out[n]` to the function of `x[n]`, and of `y[n]` if it takes two. Real is float or double, and `out` may be
/// `x`. A value does not depend on its neighbours or on `count`, so single values are computed by this too.
template <class Real>
void apply_maths(maths_function function, index count, Real* out, const Real* x, const Real* y = nullptr);

template <class Real, class... Second>
Real apply_to_one(maths_function function, Real x, Second... y) {
  apply_maths(function, 1, &x, &x, &y...);
  return x;
}

#define WEFT_MATHS_OF(name, ...) apply_to_one(function, __VA_ARGS__)
#else
#define WEFT_MATHS_OF(name, ...) name(__VA_ARGS__)
#endif

// Other types, such as complex numbers, bring their own function.
#define WEFT_MATHS_FUNCTOR(name)                                     \
  struct name##_of {                                                 \
    static constexpr maths_function function = maths_function::name; \
    template <class... Ts>                                           \
    WEFT_DEVICE constexpr auto operator()(const Ts&... x) const {    \
      using ::name;                                                  \
      if constexpr ((real_number<Ts> && ...)) {                      \
        return WEFT_MATHS_OF(name, convert<maths_t<Ts...>>(x)...);   \
      } else {                                                       \
        return name(x...);                                           \
      }                                                              \
    }                                                                \
  }
WEFT_MATHS_FUNCTOR(sqrt);
WEFT_MATHS_FUNCTOR(exp);
WEFT_MATHS_FUNCTOR(expm1);
WEFT_MATHS_FUNCTOR(log);
WEFT_MATHS_FUNCTOR(log1p);
WEFT_MATHS_FUNCTOR(sin);
WEFT_MATHS_FUNCTOR(cos);
WEFT_MATHS_FUNCTOR(tanh);
WEFT_MATHS_FUNCTOR(erf);
WEFT_MATHS_FUNCTOR(floor);
WEFT_MATHS_FUNCTOR(ceil);
WEFT_MATHS_FUNCTOR(round);
WEFT_MATHS_FUNCTOR(atan2);
WEFT_MATHS_FUNCTOR(pow);
#undef WEFT_MATHS_FUNCTOR
#undef WEFT_MATHS_OF

/// pow_of, but a square is one exactly rounded multiplication.
struct power_of : pow_of {
  template <class X, class Y>
  WEFT_DEVICE constexpr auto operator()(const X& x, const Y& y) const {
    if constexpr (real_number<X> && real_number<Y>) {
      const auto base = convert<maths_t<X, Y>>(x);
      return convert<maths_t<X, Y>>(y) == 2 ? base * base : pow_of{}(x, y);
    } else {
      return pow_of{}(x, y);
    }
  }
};

struct abs_of {
  template <class T>
  WEFT_DEVICE constexpr auto operator()(const T& x) const {
    if constexpr (std::integral<T>) {
      return std::cmp_less(+x, 0) ? negate{}(x) : +x;
    } else if constexpr (floating<T>) {
      return ::fabs(convert<computed_t<T>>(x));
    } else {
      using ::abs;
      return abs(x);
    }
  }
};

struct isnan_of {
  template <number T>
  WEFT_DEVICE bool operator()(const T& x) const {
    if constexpr (complex_like<T>) {
      return is_nan(x.real()) || is_nan(x.imag());
    } else {
      return is_nan(x);
    }
  }
};

struct isinf_of {
  template <number T>
  WEFT_DEVICE bool operator()(const T& x) const {
    if constexpr (complex_like<T>) {
      return (*this)(x.real()) || (*this)(x.imag());
    } else if constexpr (floating<T>) {
      return abs_of{}(x) == top<computed_t<T>>();
    } else {
      return false;
    }
  }
};

struct isfinite_of {
  template <number T>
  WEFT_DEVICE bool operator()(const T& x) const {
    return !isnan_of{}(x) && !isinf_of{}(x);
  }
};

/// A product in the type that it will be summed in.
struct wide_product {
  template <class A, class B>
  WEFT_DEVICE constexpr auto operator()(const A& a, const B& b) const {
    if constexpr (both_integers<A, B>) {
      using wide =
          std::conditional_t<std::is_signed_v<A> || std::is_signed_v<B>, std::int64_t, sum_t<element_of<A, B>>>;
      return multiplies{}(static_cast<wide>(a), static_cast<wide>(b));
    } else if constexpr (real_number<A> && real_number<B>) {
      using wide = computed_t<element_of<A, B>>;
      return convert<wide>(a) * convert<wide>(b);
    } else {
      return a * b;
    }
  }
};

}  // namespace weft::detail

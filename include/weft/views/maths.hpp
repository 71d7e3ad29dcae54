// The functions of <cmath>, where and views::cast, element by element. Each gives a lazy view.
#pragma once

#include <utility>

#include "weft/detail/device/maths.hpp"
#include "weft/views/operators.hpp"

namespace weft {

#define WEFT_UNARY_FUNCTION(name)                                       \
  template <detail::device_operand X>                                   \
  [[nodiscard]] auto name(X&& x) {                                      \
    return detail::zip(#name, detail::name##_of{}, std::forward<X>(x)); \
  }
WEFT_UNARY_FUNCTION(abs)
WEFT_UNARY_FUNCTION(sqrt)
WEFT_UNARY_FUNCTION(exp)
WEFT_UNARY_FUNCTION(expm1)
WEFT_UNARY_FUNCTION(log)
WEFT_UNARY_FUNCTION(log1p)
WEFT_UNARY_FUNCTION(sin)
WEFT_UNARY_FUNCTION(cos)
WEFT_UNARY_FUNCTION(tanh)
WEFT_UNARY_FUNCTION(erf)
WEFT_UNARY_FUNCTION(floor)
WEFT_UNARY_FUNCTION(ceil)
WEFT_UNARY_FUNCTION(round)
WEFT_UNARY_FUNCTION(isnan)
WEFT_UNARY_FUNCTION(isinf)
WEFT_UNARY_FUNCTION(isfinite)
#undef WEFT_UNARY_FUNCTION

// In the rest, any argument but one may be a scalar.

template <class X, class Y>
  requires detail::any_operand<X, Y>
[[nodiscard]] auto pow(X&& x, Y&& y) {
  return detail::zip("pow", detail::power_of{}, std::forward<X>(x), std::forward<Y>(y));
}

template <class Y, class X>
  requires detail::any_operand<Y, X>
[[nodiscard]] auto atan2(Y&& y, X&& x) {
  return detail::zip("atan2", detail::atan2_of{}, std::forward<Y>(y), std::forward<X>(x));
}

/// `x` raised to `low` and then lowered to `high`, in their common type. It is NaN if any of the three is.
template <class X, class Low, class High>
  requires detail::any_operand<X, Low, High>
[[nodiscard]] auto clamp(X&& x, Low&& low, High&& high) {
  return detail::zip("clamp", detail::clamped{}, std::forward<X>(x), std::forward<Low>(low), std::forward<High>(high));
}

/// `a` where `mask` is true and `b` elsewhere, in their common type. Both are read everywhere.
template <class Mask, class A, class B>
  requires detail::any_operand<Mask, A, B>
[[nodiscard]] auto where(Mask&& mask, A&& a, B&& b) {
  return detail::zip("where", detail::choose{}, std::forward<Mask>(mask), std::forward<A>(a), std::forward<B>(b));
}

namespace views {

/// Each element converted to T, as copy() converts it.
template <class T, operand X>
auto cast(X&& x) {
  if constexpr (std::same_as<T, value_t<X>>) {
    return detail::to_input(std::forward<X>(x));
  } else {
    return detail::zip("cast", detail::cast_to<T>{}, std::forward<X>(x));
  }
}

}  // namespace views
}  // namespace weft

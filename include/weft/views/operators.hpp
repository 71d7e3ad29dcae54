// The operators on containers and views, element by element. Each gives a lazy view, and either side may be a scalar.
#pragma once

#include <utility>

#include "weft/detail/device/bitwise.hpp"
#include "weft/detail/device/comparisons.hpp"
#include "weft/views/broadcast.hpp"
#include "weft/views/transform.hpp"

namespace weft {
namespace detail {

template <class X, class Y>
concept either_is_own = own_operand<X> || own_operand<Y>;

template <class X, class Other>
concept bits_beside = device_operand<X> || std::integral<std::remove_cvref_t<X>> ||
                      std::is_enum_v<std::remove_cvref_t<X>> || std::same_as<std::remove_cvref_t<X>, value_t<Other>>;

/// Narrower, because streams and pipes have these operators too.
template <class X, class Y>
concept bit_operands = (own_operand<X> && bits_beside<Y, X>) || (own_operand<Y> && bits_beside<X, Y>);

/// `x`, unless it is an integer scalar beside floating elements. As their type, it saves comparing each as a double.
template <class Other, class X>
decltype(auto) comparable(X&& x) {
  if constexpr (std::integral<std::remove_cvref_t<X>> && requires { requires floating<value_t<Other>>; }) {
    return static_cast<computed_t<value_t<Other>>>(x);
  } else {
    return std::forward<X>(x);
  }
}

}  // namespace detail

#define WEFT_BINARY_OPERATOR(op, functor, operands)                                                \
  template <class X, class Y>                                                                      \
    requires detail::operands<X, Y>                                                                \
  auto operator op(X&& x, Y&& y) {                                                                 \
    return detail::zip("operator" #op, detail::functor{}, std::forward<X>(x), std::forward<Y>(y)); \
  }
WEFT_BINARY_OPERATOR(+, plus, either_is_own)
WEFT_BINARY_OPERATOR(-, minus, either_is_own)
WEFT_BINARY_OPERATOR(*, multiplies, either_is_own)
WEFT_BINARY_OPERATOR(/, divides, either_is_own)
WEFT_BINARY_OPERATOR(%, modulus, bit_operands)
WEFT_BINARY_OPERATOR(&, bit_and, bit_operands)
WEFT_BINARY_OPERATOR(|, bit_or, bit_operands)
WEFT_BINARY_OPERATOR(^, bit_xor, bit_operands)
WEFT_BINARY_OPERATOR(<<, shift_left, bit_operands)
WEFT_BINARY_OPERATOR(>>, shift_right, bit_operands)
WEFT_BINARY_OPERATOR(&&, logical_and, either_is_own)
WEFT_BINARY_OPERATOR(||, logical_or, either_is_own)
#undef WEFT_BINARY_OPERATOR

#define WEFT_COMPARISON_OPERATOR(op, functor)                                                        \
  template <class X, class Y>                                                                        \
    requires detail::either_is_own<X, Y>                                                             \
  auto operator op(X&& x, Y&& y) {                                                                   \
    return detail::zip("operator" #op, detail::functor{}, detail::comparable<Y>(std::forward<X>(x)), \
                       detail::comparable<X>(std::forward<Y>(y)));                                   \
  }
WEFT_COMPARISON_OPERATOR(<, less)
WEFT_COMPARISON_OPERATOR(<=, less_equal)
WEFT_COMPARISON_OPERATOR(>, greater)
WEFT_COMPARISON_OPERATOR(>=, greater_equal)
WEFT_COMPARISON_OPERATOR(==, equal_to)
WEFT_COMPARISON_OPERATOR(!=, not_equal_to)
#undef WEFT_COMPARISON_OPERATOR

#define WEFT_UNARY_OPERATOR(op, functor)                                       \
  template <detail::own_operand X>                                             \
  auto operator op(X&& x) {                                                    \
    return detail::zip("operator" #op, detail::functor{}, std::forward<X>(x)); \
  }
WEFT_UNARY_OPERATOR(-, negate)
WEFT_UNARY_OPERATOR(!, logical_not)
WEFT_UNARY_OPERATOR(~, bit_not)
#undef WEFT_UNARY_OPERATOR

}  // namespace weft

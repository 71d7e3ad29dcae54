// + - * / on containers and views, element by element.
#pragma once

#include <utility>

#include "weft/detail/device/access/constant.hpp"
#include "weft/views/transform.hpp"

namespace weft {
namespace detail {

/// A scalar as a view with the shape of `like`.
template <class T, class View>
auto spread(const T& scalar, const View& like) {
  if constexpr (requires { (&scalar).get(); }) {  // An element of a Thrust vector is a reference, and is read now.
    return spread(static_cast<typename T::value_type>(scalar), like);
  } else {
    return view<View::rank, constant_access<T>>({scalar}, like.shape());
  }
}

template <class Op, class X, class Y>
auto combine(const char* call, X&& x, Y&& y) {
  if constexpr (!operand<X>) {
    const auto right = to_input(std::forward<Y>(y));
    return zip_views(call, Op{}, spread(x, right), right);
  } else if constexpr (!operand<Y>) {
    const auto left = to_input(std::forward<X>(x));
    return zip_views(call, Op{}, left, spread(y, left));
  } else {
    return zip_views(call, Op{}, to_input(std::forward<X>(x)), to_input(std::forward<Y>(y)));
  }
}

}  // namespace detail

// Each gives a lazy view with the element type of C++. Either side may be a scalar.
#define WEFT_ELEMENTWISE_OPERATOR(op, functor)                                                       \
  template <class X, class Y>                                                                        \
    requires detail::own_operand<X> || detail::own_operand<Y>                                        \
  auto operator op(X&& x, Y&& y) {                                                                   \
    return detail::combine<detail::functor>("operator" #op, std::forward<X>(x), std::forward<Y>(y)); \
  }
WEFT_ELEMENTWISE_OPERATOR(+, plus)
WEFT_ELEMENTWISE_OPERATOR(-, minus)
WEFT_ELEMENTWISE_OPERATOR(*, multiplies)
WEFT_ELEMENTWISE_OPERATOR(/, divides)
#undef WEFT_ELEMENTWISE_OPERATOR

template <detail::own_operand X>
auto operator-(X&& x) {
  return views::transform(std::forward<X>(x), detail::negate{});
}

}  // namespace weft

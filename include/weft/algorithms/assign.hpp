// += and the other compound assignments, on containers and writable views. Like assignment, each waits for the work
// that Weft has queued, and is complete when it returns.
#pragma once

#include <utility>

#include "weft/algorithms/copy.hpp"
#include "weft/containers/matrix.hpp"
#include "weft/views/operators.hpp"

namespace weft {
namespace detail {

/// `x = op(x, y)`. Throws shape_error unless that has the shape of `x`.
template <class Op, class X, class Y>
void update(const char* name, X& x, Y&& y) {
  const auto to = to_output(x);
  const auto from = zip(name, Op{}, to, std::forward<Y>(y));
  require_same_shape(name, {"the left side", to.shape()}, {"the result", from.shape()});
  if constexpr (holds_reporter<typename decltype(from)::access_type>) {
    // A view that may turn out to hold a bad index must not cost the elements that are here.
    auto fresh = make_result<value_t<X>, rank_of<X>>(to.shape());
    evaluate(from, fresh.as_view());
    evaluate(to_input(fresh), to);
  } else {
    evaluate(from, to);
  }
}

}  // namespace detail

#define WEFT_COMPOUND_OPERATOR(op, functor)                                 \
  template <detail::device_operand X, class Y>                              \
    requires detail::either_is_own<X, Y>                                    \
  X operator op(X&& x, Y&& y) {                                             \
    detail::update<detail::functor>("operator" #op, x, std::forward<Y>(y)); \
    return std::forward<X>(x);                                              \
  }
WEFT_COMPOUND_OPERATOR(+=, plus)
WEFT_COMPOUND_OPERATOR(-=, minus)
WEFT_COMPOUND_OPERATOR(*=, multiplies)
WEFT_COMPOUND_OPERATOR(/=, divides)
WEFT_COMPOUND_OPERATOR(%=, modulus)
WEFT_COMPOUND_OPERATOR(&=, bit_and)
WEFT_COMPOUND_OPERATOR(|=, bit_or)
WEFT_COMPOUND_OPERATOR(^=, bit_xor)
WEFT_COMPOUND_OPERATOR(<<=, shift_left)
WEFT_COMPOUND_OPERATOR(>>=, shift_right)
#undef WEFT_COMPOUND_OPERATOR

}  // namespace weft

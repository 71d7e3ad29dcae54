// A transpose that is decided at run time. Its type is the same either way, so one kernel serves rows and columns.
#pragma once

#include <utility>

#include "weft/views/transform.hpp"

namespace weft::detail {

/// X, with rows and columns exchanged if `flipped`.
template <class X>
struct oriented_access {
  using value_type = typename X::value_type;

  X x;
  bool flipped;

  WEFT_DEVICE WEFT_INLINE reference_t<X> operator()(index row, index col) const {
    return x(flipped ? col : row, flipped ? row : col);
  }

  template <class Visit>
  void walk(extent shape, placement where, Visit& visit) const {
    x.walk(flipped ? shape.transposed() : shape, flipped ? where.transposed() : where, visit);
  }
};

/// `x`, or its transpose if `flip`. The flip is passed down to the memory, so strided operands stay strided.
template <class X>
oriented_access<X> oriented(const X& x, bool flip) {
  return {x, flip};
}

template <class X>
oriented_access<X> oriented(const oriented_access<X>& x, bool flip) {
  return {x.x, x.flipped != flip};
}

template <class T>
strided<T> oriented(const strided<T>& x, bool flip) {
  return flip ? transposed(x) : x;
}

template <class T>
constant_access<T> oriented(const constant_access<T>& x, bool /*flip*/) {
  return x;
}

template <class X>
auto oriented(const transposed_access<X>& x, bool flip) {
  return oriented(x.x, !flip);
}

inline access_list<> oriented(const access_list<>& none, bool /*flip*/) { return none; }

template <class X, class... Rest>
auto oriented(const access_list<X, Rest...>& xs, bool flip) {
  using list = access_list<decltype(oriented(xs.first, flip)), decltype(oriented(std::declval<Rest>(), flip))...>;
  return list{oriented(xs.first, flip), oriented(xs.rest, flip)};
}

template <class F, class... Xs>
auto oriented(const mapped_access<F, Xs...>& x, bool flip) {
  return mapped_access<F, decltype(oriented(std::declval<Xs>(), flip))...>{oriented(x.xs, flip), x.f};
}

template <class X>
using oriented_t = decltype(oriented(std::declval<X>(), false));

constexpr extent oriented(extent shape, bool flip) { return flip ? shape.transposed() : shape; }

}  // namespace weft::detail

// The elementwise steps of closure and matrix_power, under which "no path" stays so.
#pragma once

#include "weft/detail/device/products/arithmetic.hpp"

namespace weft::detail {

/// convert_extremes(), with the infinities chosen at run time so that one kernel serves every semiring.
template <class To>
struct keep_infinities {
  bool keeps_top;
  bool keeps_bottom;

  template <class From>
  WEFT_DEVICE To operator()(const From& x) const {
    if (!keeps_bottom) return convert_extremes<To, true, false>(x);
    return keeps_top ? convert_extremes<To, true, true>(x) : convert_extremes<To, false, true>(x);
  }
};

struct no_stated_zero {};

template <class Zero>
struct from_stated_zero {
  Zero zero;

  template <class From>
  WEFT_DEVICE decltype(Zero::value) operator()(const From& x) const {
    return zero.enter(x);
  }
};

template <class Zero, class To>
struct to_stated_zero {
  Zero zero;

  WEFT_DEVICE To operator()(decltype(Zero::value) x) const { return zero.template leave<To>(x); }
};

/// 1 for a path, and `none` for none.
template <class T>
struct as_unit_path {
  T none;

  WEFT_DEVICE T operator()(T x) const { return x == none ? none : T{1}; }
};

/// 1 where two values differ.
template <class T>
struct differs {
  WEFT_DEVICE T operator()(T x, T y) const { return x != y; }
};

/// A weight, moved by `margin` times its size.
struct moved_by {
  double margin;

  WEFT_DEVICE double operator()(double weight) const {
    const double moved = weight + margin * std::abs(weight);
    return std::abs(moved) <= largest<double> ? moved : weight;
  }
};

}  // namespace weft::detail

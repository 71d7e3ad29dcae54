// A transpose that is decided at run time. Its type is the same either way, so one kernel serves rows and columns.
#pragma once

#include "weft/detail/device/access/constant.hpp"
#include "weft/detail/device/access/mapped.hpp"
#include "weft/detail/device/access/transposed.hpp"

namespace weft::detail {

/// X, with rows and columns exchanged if `flipped`.
template <class X>
struct oriented_access {
  using value_type = typename X::value_type;
  static constexpr bool reads_patches = detail::reads_patches<X>;

  X x;
  bool flipped;

  WEFT_DEVICE WEFT_INLINE reference_t<X> operator()(index row, index col) const {
    return x(flipped ? col : row, flipped ? row : col);
  }

  template <class Patch, class Use>
  WEFT_DEVICE WEFT_INLINE bool locate(Patch part, const Use& use) const {
    return !flipped && located(x, part, use);
  }

  child_list<X> children(extent shape) const {
    return {{x, flipped ? shape.transposed() : shape, flipped ? placement::transposed() : placement{}}, {}};
  }

  template <class Y>
  oriented_access<Y> with_children(const Y& y) const {
    return {y, flipped};
  }
};

template <class X>
inline constexpr bool is_oriented = false;
template <class X>
inline constexpr bool is_oriented<oriented_access<X>> = true;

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

template <class F, class... Xs>
auto oriented(const mapped_access<F, Xs...>& x, bool flip) {
  return rebuilt(x, {}, [&](const auto& operand) { return oriented(operand.access, flip); });
}

template <class X>
using oriented_t = decltype(oriented(std::declval<X>(), false));

constexpr extent oriented(extent shape, bool flip) { return flip ? shape.transposed() : shape; }

}  // namespace weft::detail

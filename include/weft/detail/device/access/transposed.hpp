// The accessor of views::transpose.
#pragma once

#include "weft/detail/device/access/strided.hpp"

namespace weft::detail {

/// X with rows and columns exchanged.
template <class X>
struct transposed_access {
  using value_type = typename X::value_type;

  X x;

  WEFT_DEVICE WEFT_INLINE reference_t<X> operator()(index row, index col) const { return x(col, row); }

  child_list<X> children(extent shape) const { return {{x, shape.transposed(), placement::transposed()}, {}}; }

  template <class Y>
  transposed_access<Y> with_children(const Y& y) const {
    return {y};
  }
};

template <class X>
constexpr transposed_access<X> transposed(const X& x) {
  return {x};
}
template <class X>
constexpr X transposed(const transposed_access<X>& x) {
  return x.x;
}
template <class T>
constexpr strided<T> transposed(const strided<T>& x) {
  return {x.data, x.col_stride, x.row_stride};
}

}  // namespace weft::detail

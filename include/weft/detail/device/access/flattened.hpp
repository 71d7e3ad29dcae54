// The accessor of views::flatten.
#pragma once

#include "weft/detail/device/access/walk.hpp"

namespace weft::detail {

/// X as one row, in row-major order.
template <class X>
struct flattened_access {
  using value_type = typename X::value_type;
  static constexpr bool reads_patches = detail::reads_patches<X>;

  X x;
  extent inner;
  bool flat;  ///< is_flat(x, inner), which saves a division for each element.

  WEFT_DEVICE WEFT_INLINE reference_t<X> operator()(index /*row*/, index n) const {
    const index row = flat ? 0 : n / inner.cols;
    return x(row, n - row * inner.cols);
  }

  template <class Patch, class Use>
  WEFT_DEVICE WEFT_INLINE bool locate(Patch part, const Use& use) const {
    if (!flat) {
      part.row = part.col / inner.cols;
      part.col -= part.row * inner.cols;
    }
    return (flat || part.lies_within(inner)) && located(x, part, use);
  }

  child_list<X> children(extent /*shape*/) const { return {{x, inner, placement::moved()}, {}}; }

  template <class Y>
  flattened_access<Y> with_children(const Y& y) const {
    return {y, inner, is_flat(y, inner)};
  }
};

template <class X>
inline constexpr bool is_flattened = false;
template <class X>
inline constexpr bool is_flattened<flattened_access<X>> = true;

template <class X>
flattened_access<X> flattened(const X& x, extent shape) {
  return {x, shape, is_flat(x, shape)};
}

/// The row or the column of a row-major position.
struct coordinate_of {
  index cols;
  bool is_row;

  WEFT_HOST_DEVICE index operator()(index position) const { return is_row ? position / cols : position % cols; }
};

}  // namespace weft::detail

// The accessor of views::concat, views::vstack and views::hstack.
#pragma once

#include "weft/detail/device/access/accessor.hpp"

namespace weft::detail {

/// B below A, or to its right. The two have one element type.
template <class A, class B>
struct stacked_access {
  using value_type = typename A::value_type;
  static constexpr bool reads_patches = detail::reads_patches<A> || detail::reads_patches<B>;

  A a;
  B b;
  extent first;
  extent second;
  index b_row;  ///< Where the corner of B is. One of these is 0.
  index b_col;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const {
    if (row < b_row || col < b_col) return a(row, col);
    return b(row - b_row, col - b_col);
  }

  template <class Patch, class Use>
  WEFT_DEVICE WEFT_INLINE bool locate(Patch part, const Use& use) const {
    if (part.row < b_row || part.col < b_col) return part.lies_within(first) && located(a, part, use);
    part.row -= b_row;
    part.col -= b_col;
    return located(b, part, use);
  }

  child_list<A, B> children(extent /*shape*/) const {
    return list_of(child<A>{a, first, placement::moved()}, child<B>{b, second, placement::moved()});
  }

  template <class Y, class Z>
  stacked_access<Y, Z> with_children(const Y& y, const Z& z) const {
    return {y, z, first, second, b_row, b_col};
  }
};

}  // namespace weft::detail

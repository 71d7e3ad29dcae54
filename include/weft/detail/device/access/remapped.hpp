// The accessor behind the views that move elements about without changing them.
#pragma once

#include "weft/detail/device/access/constant.hpp"
#include "weft/detail/device/access/mapped.hpp"
#include "weft/detail/device/access/strided.hpp"

namespace weft::detail {

/// Element (i, j) is the element of X at an origin, plus i steps of one kind and j of another.
struct affine_map {
  struct point {
    index row = 0;
    index col = 0;

    friend WEFT_HOST_DEVICE WEFT_INLINE point operator+(point a, point b) { return {a.row + b.row, a.col + b.col}; }
    friend WEFT_HOST_DEVICE WEFT_INLINE point operator*(point a, index times) { return {a.row * times, a.col * times}; }
    friend WEFT_HOST_DEVICE bool operator==(point a, point b) { return a.row == b.row && a.col == b.col; }
  };
  point origin;
  point down;
  point across;

  WEFT_HOST_DEVICE WEFT_INLINE point operator()(index row, index col) const {
    return {origin.row + row * down.row + col * across.row, origin.col + row * down.col + col * across.col};
  }
};

template <class X>
struct remapped_access {
  using value_type = typename X::value_type;
  static constexpr bool reads_patches = detail::reads_patches<X>;

  X x;
  extent inner;
  affine_map map;

  WEFT_DEVICE WEFT_INLINE reference_t<X> operator()(index row, index col) const {
    const affine_map::point at = map(row, col);
    return x(at.row, at.col);
  }

  template <class Patch, class Use>
  WEFT_DEVICE WEFT_INLINE bool locate(Patch part, const Use& use) const {
    const bool keeps_rows = part.row_step == 0 || (map.down.row == 1 && map.down.col == 0);
    if (!keeps_rows || map.across.row != 0 || map.across.col != 1) return false;
    const affine_map::point at = map(part.row, part.col);
    part.row = at.row;
    part.col = at.col;
    return located(x, part, use);
  }

  child_list<X> children(extent /*shape*/) const {
    return {{x, inner, map.across.row != 0 ? placement::transposed() : placement::moved()}, {}};
  }

  template <class Y>
  remapped_access<Y> with_children(const Y& y) const {
    return {y, inner, map};
  }
};

/// `x`, whose shape is `inner`, seen through `map`. The map is passed down to the memory, which stays strided.
template <class X>
auto remapped(const X& x, extent inner, extent shape, affine_map map) {
  if constexpr (is_strided<X>) {
    const auto offset = [&](affine_map::point p) { return p.row * x.row_stride + p.col * x.col_stride; };
    return X{x.data + (shape.size() > 0 ? offset(map.origin) : 0), offset(map.down), offset(map.across)};
  } else if constexpr (is_mapped<X>) {
    return rebuilt(x, inner, [&](const auto& operand) { return remapped(operand.access, inner, shape, map); });
  } else if constexpr (std::same_as<X, constant_access<typename X::value_type>>) {
    return x;
  } else {
    return remapped_access<X>{x, inner, map};
  }
}

}  // namespace weft::detail

// The accessor behind the views that move elements about without changing them.
#pragma once

#include "weft/core/view.hpp"

namespace weft::detail {

/// Element (i, j) is the element of X at an origin, plus i steps of one kind and j of another.
struct affine_map {
  struct point {
    index row = 0;
    index col = 0;
  };
  point origin;
  point down;
  point across;
};

template <class X>
struct remapped_access {
  using value_type = typename X::value_type;

  X x;
  extent inner;
  affine_map map;

  WEFT_DEVICE WEFT_INLINE reference_t<X> operator()(index row, index col) const {
    return x(map.origin.row + row * map.down.row + col * map.across.row,
             map.origin.col + row * map.down.col + col * map.across.col);
  }

  template <class Visit>
  void walk(extent /*shape*/, placement where, Visit& visit) const {
    x.walk(inner, map.across.row != 0 ? where.transposed() : where.moved(), visit);
  }
};

/// `from` seen through `map`, with the given shape. Strided memory stays strided, so it keeps the compiled instances.
template <int Rank, class View>
auto remap(const View& from, extent shape, affine_map map) {
  using access = typename View::access_type;
  if constexpr (is_strided<access>) {
    const access& x = from.access();
    const auto offset = [&](affine_map::point p) { return p.row * x.row_stride + p.col * x.col_stride; };
    return view<Rank, access>(
        {x.data + (shape.size() > 0 ? offset(map.origin) : 0), offset(map.down), offset(map.across)}, shape,
        from.owner());
  } else {
    return view<Rank, remapped_access<access>>({from.access(), from.shape(), map}, shape, from.owner());
  }
}

}  // namespace weft::detail

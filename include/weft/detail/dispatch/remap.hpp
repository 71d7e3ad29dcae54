// Makes the views that move elements about without changing them.
#pragma once

#include "weft/core/view.hpp"
#include "weft/detail/device/access/remapped.hpp"

namespace weft::detail {

/// The view of `from` through `map`, with the given shape.
template <int Rank, class View>
auto remap(const View& from, extent shape, affine_map map, broadcast stretches = {}) {
  auto access = remapped(from.access(), from.shape(), shape, map);
  return view<Rank, decltype(access)>(access, shape, from.owner(), stretches);
}

}  // namespace weft::detail

// weft::tiles.
#pragma once

#include "weft/block/grid.hpp"
#include "weft/core/operand.hpp"

namespace weft {

/// One block for each Rows x Cols tile of `x`, with one thread for each element of the tile. A vector is one row.
template <int Rows, int Cols, operand X>
grid<Rows, Cols> tiles(const X& x) {
  const detail::extent shape = detail::extent_of(x);
  return {detail::ceil_div(shape.rows, Rows), detail::ceil_div(shape.cols, Cols)};
}

}  // namespace weft

// Which blocks of its operand a block of a view reads.
#pragma once

#include <array>

#include "weft/core/edges.hpp"
#include "weft/detail/dispatch/products/selection.hpp"

namespace weft::detail {

/// The least block that holds all that `map` takes `where` to.
inline area bounds_of(const affine_map& map, const area& where) {
  if (where.shape.size() == 0) return {};
  const affine_map::point first = map(where.row, where.col);
  area bounds{first.row, first.col, {1, 1}};
  const auto widen_by = [&](affine_map::point step, index times) {
    bounds.row += min_of<index>(0, step.row * times);
    bounds.col += min_of<index>(0, step.col * times);
    bounds.shape.rows += std::abs(step.row * times);
    bounds.shape.cols += std::abs(step.col * times);
  };
  widen_by(map.down, where.shape.rows - 1);
  widen_by(map.across, where.shape.cols - 1);
  return bounds;
}

/// Positions along one side of a block of a shift, which all lie before its operand, within it, or after it.
struct shifted_span {
  index first;  ///< Within the block.
  progression read;
  bool is_outside;
};

template <class Edge>
std::array<shifted_span, 3> shifted_spans(index first, index count, index side) {
  constexpr bool wraps = std::same_as<Edge, wrap_t>;
  const index before = std::clamp<index>(-first, 0, count);
  const index through = std::clamp<index>(side - first, before, count);
  return {{{0, {wraps ? first + side : 0, before, wraps ? 1 : 0}, true},
           {before, {first + before, through - before, 1}, false},
           {through, {wraps ? first + through - side : side - 1, count - through, wraps ? 1 : 0}, true}}};
}

}  // namespace weft::detail

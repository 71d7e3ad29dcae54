// Chooses the line_plan for a shape.
#pragma once

#include "weft/custom/lines/line_plan.hpp"

namespace weft::detail {

/// A plan with one tile to a section. A line that runs along memory gets tiles of 2^`along_bits` positions, or more if
/// there are too few lines to fill those.
template <class Size>
line_plan plan_lines(extent shape, bool across, int along_bits, across_bytes wide) {
  using value = typename Size::value_type;
  constexpr int each_bits = bits_for(Size::each);
  const int whole_line = bits_for(shape.cols);
  const int all_lines = bits_for(shape.rows);
  const int wide_bits = bits_for(static_cast<index>(std::max<std::size_t>(1, wide.bytes / sizeof(value))));
  const int wanted = std::max({across ? Size::bits - wide_bits : along_bits, Size::bits - all_lines, each_bits});
  const int position_bits = std::clamp(min_of(wanted, whole_line), across ? 0 : least_width_bits,
                                       Size::bits - (across ? least_width_bits : 0));
  const int line_bits = Size::bits - position_bits;
  const padding pad = across ? padding_for<value>(Size::each << line_bits, 1 << line_bits)
                             : (per_16_bytes<value> > 1 ? swizzled<value> : padding_for<value>(Size::each, 1));
  const line_plan plan{shape, across, line_bits, position_bits, min_of(each_bits, position_bits), pad, 0, 0};
  return plan.cut_every(plan.tile_length());
}

}  // namespace weft::detail

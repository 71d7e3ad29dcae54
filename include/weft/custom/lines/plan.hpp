// Chooses the line_plan for a shape. lib/plans has the arithmetic, which depends on sizes and not on types.
#pragma once

#include "weft/custom/lines/line_plan.hpp"

namespace weft::detail {

/// A staged_size, as numbers.
struct tile_size {
  std::size_t value_bytes;
  int each;
  int bits;
};

template <class Size>
inline constexpr tile_size tile_size_of{sizeof(typename Size::value_type), Size::each, Size::bits};

/// A plan with one tile to a section. A line that runs along memory gets tiles of 2^`along_bits` positions, or more if
/// there are too few lines to fill those.
line_plan plan_lines(tile_size size, extent shape, bool across, int along_bits, across_bytes wide);

/// The plan of one pass of a reduction, which may leave `most_sums` partial sums for each group of lines.
line_plan plan_fold(tile_size size, extent shape, bool across, index most_sums);

/// How much of a row a block should sweep, to give each multiprocessor about `blocks_each` blocks.
int sweep_length(extent shape, int blocks_each);

}  // namespace weft::detail

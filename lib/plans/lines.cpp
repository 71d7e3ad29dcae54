// How lines are shared among blocks and threads.
#include "weft/custom/lines/plan.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft::detail {
namespace {

/// A block takes at least this many tiles of a line that runs along memory, so that it merges its threads rarely...
constexpr int along_tiles_bits = 2;
/// ...but not by reading less than this many bytes together.
constexpr std::size_t least_along_bytes = on_gpu ? 512 : 64;
/// More tiles to a section would leave the last blocks running alone for longer, and let a float sum drift.
constexpr index most_tiles = 8;
/// Lines are cut until each multiprocessor has this many blocks.
constexpr index fold_blocks_each = on_gpu ? 28 : 1;
/// A section's length is an int.
constexpr index longest_section = 1 << 30;

padding padding_of(tile_size size, bool across, int line_bits) {
  if (across) return padding_for(size.value_bytes, size.each << line_bits, 1 << line_bits);
  return values_in_16_bytes(size.value_bytes) > 1 ? swizzled(size.value_bytes)
                                                  : padding_for(size.value_bytes, size.each, 1);
}

}  // namespace

line_plan plan_lines(tile_size size, extent shape, bool across, int along_bits, across_bytes wide) {
  const int each_bits = bits_for(size.each);
  const int whole_line = bits_for(shape.cols);
  const int all_lines = bits_for(shape.rows);
  const int wide_bits = bits_for(static_cast<index>(std::max<std::size_t>(1, wide.bytes / size.value_bytes)));
  const int wanted = std::max({across ? size.bits - wide_bits : along_bits, size.bits - all_lines, each_bits});
  const int position_bits = std::clamp(min_of(wanted, whole_line), across ? 0 : least_width_bits,
                                       size.bits - (across ? least_width_bits : 0));
  const int line_bits = size.bits - position_bits;
  const line_plan plan{
      shape, across, line_bits, position_bits, min_of(each_bits, position_bits), padding_of(size, across, line_bits),
      0,     0};
  return plan.cut_every(plan.tile_length());
}

line_plan plan_fold(tile_size size, extent shape, bool across, index most_sums) {
  const int least_bits = bits_for(static_cast<index>(least_along_bytes / size.value_bytes));
  const line_plan tiled =
      plan_lines(size, shape, across, max_of(bits_for(shape.cols) - along_tiles_bits, least_bits), usual_across);
  const index tiles = tiled.tiles_per_line();
  const index fair_share = tiles * tiled.line_groups() / (multiprocessors() * fold_blocks_each);
  const index that_fit =
      across ? 1 : min_of(ceil_div(tiles << tiled.line_bits, most_sums), longest_section >> tiled.position_bits);
  const index each =
      tiles <= 1 << along_tiles_bits ? tiles : max_of(that_fit, std::clamp<index>(fair_share, 1, most_tiles));
  return tiled.cut_every(each * tiled.tile_length());
}

int sweep_length(extent shape, int blocks_each) {
  constexpr index least = on_gpu ? 1 << 14 : 1 << 8;  // Whole rounds of any block's packs.
  const index sections = max_of<index>(1, index{blocks_each} * multiprocessors() / shape.rows);
  return static_cast<int>(min_of(ceil_div(ceil_div(shape.cols, sections), least) * least, longest_section));
}

}  // namespace weft::detail

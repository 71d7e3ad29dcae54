// The one scheme by which reduce, scan and softmax share lines among threads.
//
// A block stages a tile of 2^line_bits lines by 2^position_bits positions, laid out as in device memory. Each thread
// then takes a run of neighbouring positions of one line: a short line is one run, and a thread takes several such;
// a longer line is shared by part of a warp, by a warp or by the block. A block works through a section of its lines,
// tile after tile. Long lines are cut into several sections, so that there are blocks enough to fill the card.
#pragma once

#include "weft/block/grid.hpp"
#include "weft/custom/load/staged_layout.hpp"
#include "weft/custom/load/window.hpp"
#include "weft/detail/device/access/oriented.hpp"

namespace weft::detail {

/// What a block works on: `length` positions, from `begin` on, of some neighbouring lines.
struct assignment {
  index first_line;
  int lines;
  index section;
  index begin;
  int length;
};

/// A thread's line within the tile, and which of that line's runs is its own.
struct seat {
  int line;
  int run;
};

struct line_plan {
  extent shape;  ///< Lines by length.
  bool across;   ///< Whether neighbours in memory belong to neighbouring lines.
  int line_bits;
  int position_bits;
  int run_bits;
  padding pad;
  int section_length;
  index sections;

  WEFT_HOST_DEVICE int tile_length() const { return 1 << position_bits; }
  WEFT_HOST_DEVICE int sharer_bits() const { return position_bits - run_bits; }

  WEFT_HOST_DEVICE index line_groups() const { return ((shape.rows - 1) >> line_bits) + 1; }
  index tiles_per_line() const { return ceil_div(shape.cols, tile_length()); }

  /// The same plan with sections of `length` positions.
  line_plan cut_every(index length) const {
    line_plan cut = *this;
    cut.section_length = static_cast<int>(length);
    cut.sections = ceil_div(shape.cols, length);
    return cut;
  }

  /// A value for each section of each line, laid out so that neighbouring threads write neighbours.
  template <class T>
  strided<T> section_layout(T* memory) const {
    return across ? strided<T>{memory, 1, shape.rows} : strided<T>{memory, sections, 1};
  }

  template <int Threads>
  grid<1, Threads> blocks_of() const {
    return blocks<Threads>(line_groups() * sections);
  }

  /// The work of the block with this number. Blocks that run at the same time are neighbours in memory.
  WEFT_DEVICE WEFT_INLINE assignment assignment_of(index number) const {
    index group = number;
    index section = 0;
    if (sections > 1) {
      const index cols = across ? line_groups() : sections;
      const index row = number / cols;
      const index col = number % cols;
      group = across ? col : row;
      section = across ? row : col;
    }
    const index first_line = group << line_bits;
    const index begin = section * section_length;
    return {first_line, kept(static_cast<int>(min_of(shape.rows - first_line, index{1} << line_bits))), section, begin,
            kept(static_cast<int>(min_of<index>(shape.cols - begin, section_length)))};
  }

  /// How many positions the tile has that starts `done` positions into the section.
  WEFT_DEVICE WEFT_INLINE int length_at(const assignment& work, int done) const {
    return min_of(work.length - done, tile_length());
  }

  /// That tile, in the orientation of memory.
  WEFT_DEVICE WEFT_INLINE window window_at(const assignment& work, int done) const {
    const int length = length_at(work, done);
    return {across ? work.begin + done : work.first_line, across ? work.first_line : work.begin + done,
            kept(across ? length : work.lines),           kept(across ? work.lines : length),
            kept(across ? line_bits : position_bits),     oriented(shape, across)};
  }

  /// Where in shared memory the run at `place` starts.
  WEFT_DEVICE WEFT_INLINE int start_of(seat place) const {
    const int position = place.run << run_bits;
    return pad.place(across ? (position << line_bits) + place.line : (place.line << position_bits) + position);
  }

  /// Neighbouring threads sit in neighbouring banks. A thread with several lines adds the block's size to `line`.
  WEFT_DEVICE WEFT_INLINE seat seat_of(int thread) const {
    if (across) return {thread & ((1 << line_bits) - 1), thread >> line_bits};
    return {thread >> sharer_bits(), thread & ((1 << sharer_bits()) - 1)};
  }

  /// How many runs a line has in a tile of `length` positions.
  WEFT_DEVICE WEFT_INLINE int runs_in(int length) const { return ((length - 1) >> run_bits) + 1; }
};

/// How many lines the tiles of an `across` plan should have. A tile's rows are then this many bytes of memory.
struct across_bytes {
  std::size_t bytes;
};

/// What serves best where there are enough lines.
inline constexpr across_bytes usual_across{on_gpu ? 256 : 32};

}  // namespace weft::detail

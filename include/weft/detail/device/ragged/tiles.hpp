// How lines of unequal length are shared out, whatever their lengths.
//
// The *path* lists each line's elements and then the line's end, as in Merrill and Garland's merge-based sparse
// product. A tile is a fixed number of its steps, so a long line takes many tiles, and so do many empty lines.
#pragma once

#include "weft/detail/device/access/strided.hpp"
#include "weft/detail/device/fault_reporter.hpp"
#include "weft/detail/device/slots.hpp"

namespace weft::detail {

struct path_split;

/// What is known of lines that are used again and again.
struct known_tiles {
  path_split* splits = nullptr;
  int size = 0;
  index longest_line = std::numeric_limits<index>::max();  ///< At most.
};

/// Line i is the elements from offset i up to offset i + 1.
template <class Offsets>
struct ragged_lines {
  Offsets offsets;
  index count;
  index elements;  ///< What no offset may exceed.
  bool trusted;    ///< Weft made the offsets, so they need no check.
  known_tiles known{};

  WEFT_DEVICE WEFT_INLINE index start(index line) const { return static_cast<index>(offsets(0, line)); }

  /// For offsets that are not yet known to be in range.
  WEFT_DEVICE WEFT_INLINE index clamped_start(index line) const {
    return max_of<index>(0, min_of(start(line), elements));
  }

  /// After the last line comes one more that is empty, and never ends.
  WEFT_DEVICE WEFT_INLINE index end(index line) const { return start(min_of(line + 1, count)); }
};

using stored_lines = ragged_lines<strided<const index>>;

/// Where the path stands as a tile begins.
struct path_split {
  index line;     ///< The first that has not ended.
  index element;  ///< The first that has not been passed.
  index line_start;
  index line_end;
  index line_step;  ///< How many steps come before that line's first.

  /// Whether earlier tiles hold elements of the line.
  WEFT_DEVICE WEFT_INLINE bool cuts_line() const { return line_start < element; }

  /// Whether later ones do too.
  WEFT_DEVICE WEFT_INLINE bool is_within_line() const { return cuts_line() && element < line_end; }

  WEFT_DEVICE WEFT_INLINE index length() const { return line_end - line_start; }
};

struct ragged_tiles {
  path_split* splits;  ///< One more than there are tiles.
  unsigned* refusal;   ///< Set if the offsets are bad, and then no kernel does anything. Null if they are trusted.
  index count;
  int size;
  index longest_span;  ///< No line lies in more tiles.

  WEFT_DEVICE WEFT_INLINE bool refused() const { return refusal != nullptr && *refusal != 0; }

  /// The tile that has the first element of a split's line, and the one in which the line ends.
  WEFT_DEVICE WEFT_INLINE index first_of(const path_split& at) const { return at.line_step / size; }
  WEFT_DEVICE WEFT_INLINE index last_of(const path_split& at) const { return (at.line_step + at.length()) / size; }
};

/// The first calls find a split each, and the rest check the offsets.
template <class Offsets>
struct split_path {
  static constexpr int checked_together = 4;

  ragged_lines<Offsets> lines;
  ragged_tiles tiles;
  int whole_line;  ///< A line up to this long is not cut, but left to the tile in which it ends.
  fault_reporter faults{};

  WEFT_HOST_DEVICE index checkers() const { return lines.trusted ? 0 : ceil_div(lines.count + 1, checked_together); }

  WEFT_DEVICE void operator()(index n) const {
    if (n <= tiles.count) {
      tiles.splits[n] = split_at(n * tiles.size);
    } else {
      check(n - tiles.count - 1);
    }
  }

 private:
  WEFT_DEVICE path_split split_at(index step) const {
    const index base = lines.clamped_start(0);
    index line = 0;
    index beyond = min_of(lines.count, step);
    WEFT_ROLLED
    while (line < beyond) {
      const index middle = line + (beyond - line) / 2;
      if (lines.clamped_start(middle + 1) - base + middle < step) {
        line = middle + 1;
      } else {
        beyond = middle;
      }
    }
    const index start = lines.clamped_start(line);
    const index end = lines.clamped_start(min_of(line + 1, lines.count));
    return {line, end - start <= whole_line ? start : min_of(base + step - line, end), start, end, start - base + line};
  }

  WEFT_DEVICE void check(index first) const {
    slots<index, checked_together> positions;
    slots<index, checked_together> previous;
    slots<index, checked_together> own;
    WEFT_UNROLL
    for (int k = 0; k < checked_together; ++k) {
      positions[k] = min_of(first + k * checkers(), lines.count);
      previous[k] = lines.start(max_of<index>(positions[k] - 1, 0));
      own[k] = lines.start(positions[k]);
    }
    const auto inside = [&](index offset) { return offset >= 0 && offset <= lines.elements; };
    WEFT_UNROLL
    for (int k = 0; k < checked_together; ++k) {
      if (inside(own[k]) && previous[k] <= own[k]) continue;
      *tiles.refusal = 1;
      faults.report_if(!inside(own[k]), kind_for<typename Offsets::value_type>(fault_kind::offset_outside), own[k],
                       positions[k], lines.elements);
      faults.report_if(inside(own[k]) && inside(previous[k]), fault_kind::offset_falls, own[k], positions[k],
                       previous[k]);
    }
  }
};

}  // namespace weft::detail

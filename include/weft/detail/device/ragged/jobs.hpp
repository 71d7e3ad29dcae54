// The jobs on lines of unequal length. `from(position, col)` is an element, so a vector is one column here.
#pragma once

#include "weft/detail/device/jobs.hpp"
#include "weft/detail/device/ragged/tiles.hpp"

namespace weft::detail {

/// One column of one line.
struct line_place {
  index line;
  index col;
  index start;
  index length;
};

/// Gives the fold of each column of each line to `sink(place, total)`, or calls `sink(place)` if the line is empty.
template <int Rank, class From, class Offsets, class Fold, class Sink>
struct ragged_fold_job {
  using sum = typename Fold::sum;

  From from;
  index cols;
  ragged_lines<Offsets> lines;
  Fold fold;
  Sink sink;
};

/// The same for the elements of each key below `count`. Their `start` is 0, and their positions are those in `from`.
template <int Rank, class From, class Keys, class Fold, class Sink>
struct keyed_fold_job {
  From from;
  extent shape;
  Keys keys;
  index count;
  Fold fold;
  Sink sink;
};

// The other jobs write a vector `to`, and leave it alone where no line lies.

/// Writes `f(line, position)` for each element.
template <class Offsets, class F, class Out>
struct ragged_map_job {
  ragged_lines<Offsets> lines;
  F f;
  strided<Out> to;
};

/// As scan_job.
template <class From, class Offsets, class Sum, class Out, class Op>
struct ragged_scan_job {
  From from;
  ragged_lines<Offsets> lines;
  strided<Out> to;
  Op op;
  maybe<Sum> init;
};

/// Writes each line's elements in order, or if `Ranks` their positions within the line.
template <int Ranks, class From, class Offsets, class Less, class Out>
struct ragged_sort_job {
  From from;
  ragged_lines<Offsets> lines;
  strided<Out> to;
  ordering<Less> order;
};

}  // namespace weft::detail

// The kernels for a product with one row or one column. Each output is the fold of a line of terms.
//
// Terms go from device memory straight into a thread's sum. Staging them as custom/lines/reduce.hpp does runs a tenth
// slower, since the vector takes half of the registers for loads. So that kernel only merges the sections of lines that
// are cut.
#pragma once

#include "weft/detail/device/products/terms.hpp"

namespace weft::detail {

inline constexpr int fold_threads = on_gpu ? 256 : 32;

struct line_shape {
  index lines;
  index length;  ///< At least 1.
};

/// The terms of a product with one row or one column, or of a diagonal, as a line for each output.
template <class A, class B, class Arithmetic>
struct vector_terms {
  A a;
  B b;
  Arithmetic math;
  bool rows_vary;
  bool cols_vary;

  WEFT_DEVICE WEFT_INLINE auto operator()(index line, index p) const {
    return add_term(math, math.zero(), a(rows_vary ? line : 0, p), b(p, cols_vary ? line : 0));
  }
};

template <class Source, class Fold, class Sink>
struct fold_work {
  using sum = typename Fold::sum;

  Source source;
  Fold fold;
  Sink sink;
  line_shape shape;
  index sections;
  index section_length;
  sum* section_sums;  ///< lines x sections, if there is more than one section.

  WEFT_DEVICE index end_of(index section) const { return min_of(shape.length, (section + 1) * section_length); }

  WEFT_DEVICE void finish(index line, index section, const sum& total) const {
    if (sections > 1) {
      section_sums[line * sections + section] = total;
    } else {
      sink(line, total);
    }
  }

  /// The fold of N positions, `stride` apart, as a tree: the loads are independent, and float error grows slowly.
  template <int N>
  WEFT_DEVICE WEFT_INLINE sum tree(index line, index first, index stride) const {
    if constexpr (N == 1) {
      return source(line, first);
    } else {
      return fold.merge(tree<N / 2>(line, first, stride), tree<N / 2>(line, first + N / 2 * stride, stride));
    }
  }

  /// The fold of `first`, `first + stride`, ... up to `end`, which is past `first`.
  WEFT_DEVICE WEFT_INLINE sum run(index line, index first, index end, index stride) const {
    constexpr int batch = sizeof(sum) <= 8 ? 16 : 2;
    const auto batch_fits = [&] { return first + (batch - 1) * stride < end; };
    const bool whole = batch_fits();
    sum total = whole ? tree<batch>(line, first, stride) : source(line, first);
    first += whole ? batch * stride : stride;
    WEFT_ROLLED
    for (; batch_fits(); first += batch * stride) total = fold.merge(total, tree<batch>(line, first, stride));
    for (; first < end; first += stride) total = fold.merge(total, source(line, first));
    return total;
  }
};

/// For lines that run along memory: 2^`lane_bits` neighbouring lanes share a section.
template <class Work>
struct fold_along {
  using sum = typename Work::sum;

  Work work;
  int lane_bits;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const int lanes = 1 << lane_bits;
    const int lane = block.thread() & (lanes - 1);
    const index count = work.shape.lines * work.sections;
    const index wanted = (block.number() * fold_threads + block.thread()) >> lane_bits;
    const index unit = min_of(wanted, count - 1);  // Spare lanes repeat the last section, since all must shuffle.
    const index line = unit / work.sections;
    const index section = unit - line * work.sections;
    const index first = section * work.section_length;
    const index end = work.end_of(section);

    if constexpr (decltype(work.fold)::commutes) {
      const sum mine = work.run(line, min_of(first + lane, end - 1), end, lanes);
      const sum total = across_lanes(block, mine, lane, end - first);
      if (lane == 0 && wanted < count) work.finish(line, section, total);
    } else {
      // Each lane takes neighbours, and the lanes are merged at every step. Groups that share a warp have sections of
      // one length, so they shuffle equally often.
      constexpr int neighbours = 4;
      const auto step = [&](index at) {
        const index start = min_of(at + lane * neighbours, end - 1);
        sum mine = work.source(line, start);
        WEFT_UNROLL
        for (int n = 1; n < neighbours; ++n) {
          if (start + n < end) mine = work.fold.merge(mine, work.source(line, start + n));
        }
        return across_lanes(block, mine, lane, ceil_div(end - at, neighbours));
      };
      sum total = step(first);
      for (index at = first + lanes * neighbours; at < end; at += lanes * neighbours) {
        const sum next = step(at);
        if (lane == 0) total = work.fold.merge(total, next);
      }
      if (lane == 0 && wanted < count) work.finish(line, section, total);
    }
  }

  /// In lane 0, the fold in order of the first `real` lanes' values.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE sum across_lanes(Block& block, sum mine, int lane, index real) const {
    for (int distance = 1; distance < 1 << lane_bits; distance *= 2) {
      const sum theirs = block.shuffle_down(mine, distance);
      if ((lane & (2 * distance - 1)) == 0 && lane + distance < real) mine = work.fold.merge(mine, theirs);
    }
    return mine;
  }
};

/// For lines that run across memory: a thread takes a section, and its neighbours the same section of the next lines.
template <class Work>
struct fold_across {
  Work work;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const index unit = block.number() * fold_threads + block.thread();
    const index section = unit / work.shape.lines;
    const index line = unit - section * work.shape.lines;
    if (section < work.sections)
      work.finish(line, section, work.run(line, section * work.section_length, work.end_of(section), 1));
  }
};

}  // namespace weft::detail

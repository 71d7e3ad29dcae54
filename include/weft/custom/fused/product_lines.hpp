// What the two kernels share that give a product's lines to a reader: their input, and how they cut it among blocks.
#pragma once

#include <algorithm>

#include "weft/detail/runtime/call.hpp"
#include "weft/custom/fused/readers.hpp"
#include "weft/detail/device/access/leaves.hpp"

namespace weft::detail {

/// The rows of the product of `a` and `b`, or if `flipped` its columns, as the transforms of `from` change them.
template <class From, class A, class B>
struct product_lines {
  using arithmetic = typename product_leaf_t<From>::arithmetic;
  using result = typename product_leaf_t<From>::value_type;
  using value_type = typename From::value_type;

  From from;
  A a;
  B b;
  product_shape shape;
  arithmetic math;
  bool flipped;

  WEFT_HOST_DEVICE index count() const { return flipped ? shape.n : shape.m; }
  WEFT_HOST_DEVICE index length() const { return flipped ? shape.m : shape.n; }

  /// The N elements of a line from `position` on, where the product has `results`.
  template <int N>
  WEFT_DEVICE WEFT_INLINE slots<value_type, N> elements(index line, index position,
                                                        const slots<result, N>& results) const {
    slots<value_type, N> batch;
    WEFT_UNROLL
    for (int k = 0; k < N; ++k) batch[k] = element_given<result>{results[k], line, position + k}.of(from);
    return batch;
  }
};

/// Each block takes one piece of a group of lines. Pieces are whole numbers of units, as equal as can be.
struct piece_plan {
  static constexpr index unit = on_gpu ? 128 : 32;

  index groups;
  index pieces;
  index length;

  struct share {
    index group;
    index piece;
    index begin;
    index end;
  };

  index blocks() const { return groups * pieces; }

  WEFT_DEVICE share share_of(index block) const {
    const index piece = block / groups;
    const index units = ceil_div(length, unit);
    return {block - piece * groups, piece, units * piece / pieces * unit,
            min_of(length, units * (piece + 1) / pieces * unit)};
  }
};

/// What a reader asks of the pieces of a line, if there are several.
struct piece_needs {
  index least_length;
  index bytes;  ///< Of scratch memory for each.
};

/// Cuts lines until there are a few rounds of blocks, so that the card stays full until near the end.
template <class Kernel>
piece_plan plan_pieces(index lines, index length, piece_needs needs) {
  constexpr index rounds = on_gpu ? 4 : 1;
  constexpr index most_scratch = 64 << 20;
  const index groups = ceil_div(lines, Kernel::lines);
  const index to_fill = rounds * multiprocessors() * Kernel::resident_blocks / groups;
  const index that_fit = length / piece_plan::unit / (needs.least_length / piece_plan::unit + 2);
  return {groups, max_of<index>(1, std::min({to_fill, that_fit, most_scratch / needs.bytes / lines})), length};
}

}  // namespace weft::detail

// The shape of an operand.
#pragma once

#include "weft/core/config.hpp"

namespace weft::detail {

/// The shape of an operand. A vector is one row with rank 1, so that one kernel serves both ranks.
struct extent {
  index rows = 0;
  index cols = 0;
  int rank = 2;

  WEFT_HOST_DEVICE constexpr index size() const { return rows * cols; }
  WEFT_HOST_DEVICE constexpr extent transposed() const { return {cols, rows, 2}; }
  friend constexpr bool operator==(const extent&, const extent&) = default;
};

/// The ways in which an operand of one row, or one column, stretches to fit another. Its accessor ignores that index.
struct broadcast {
  bool down = false;
  bool across = false;
};

constexpr extent vector_extent(index size) { return {1, size, 1}; }

/// The least b with 2^b >= n.
constexpr int bits_for(index n) { return std::countr_zero(std::bit_ceil(static_cast<std::uint64_t>(n))); }

}  // namespace weft::detail

// Shapes, and the checks on them that every container, view and algorithm shares.
#pragma once

#include <bit>
#include <cstddef>
#include <string>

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

constexpr extent vector_extent(index size) { return {1, size, 1}; }

/// The least b with 2^b >= n.
constexpr int bits_for(index n) { return std::countr_zero(std::bit_ceil(static_cast<std::uint64_t>(n))); }

/// "3x4" for a matrix and "5" for a vector.
std::string to_string(extent shape);

/// An operand's shape under the name that a message calls it by.
struct named_extent {
  const char* name;
  extent shape;
};

/// Throws shape_error: "`call`: a is 3x4 but b is 5x2; `rule`".
[[noreturn]] void throw_mismatch(const char* call, named_extent first, named_extent second, const char* rule);

/// Throws shape_error unless `holds`, which is what `rule` says of the two shapes.
inline void require_shapes(bool holds, const char* call, named_extent first, named_extent second, const char* rule) {
  if (!holds) throw_mismatch(call, first, second, rule);
}

inline void require_same_shape(const char* call, named_extent first, named_extent second) {
  require_shapes(first.shape == second.shape, call, first, second, "the shapes must match");
}

/// Returns `shape`. Throws shape_error if a side is negative or the size in bytes overflows an index.
extent require_possible(const char* call, extent shape, std::size_t element_size = 1);

/// Throws shape_error unless the `part` whose corner is at (`row`, `col`) lies within `whole`.
void require_inside(const char* call, extent whole, index row, index col, extent part);

}  // namespace weft::detail

// The checks on shapes that every container, view and algorithm shares.
#pragma once

#include <initializer_list>
#include <string>

#include "weft/detail/device/extent.hpp"

namespace weft::detail {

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

struct stretchable_extent {
  extent shape;  ///< Of rank 0 for a scalar.
  broadcast stretches;
};

/// The shape of operands that are read element by element. Throws shape_error if they have none in common.
stretchable_extent common_extent(const char* call, std::initializer_list<stretchable_extent> operands);

/// Returns `shape`. Throws shape_error if a side is negative or the size in bytes overflows an index.
extent require_possible(const char* call, extent shape, std::size_t element_size = 1);

/// Throws shape_error unless the `part` whose corner is at (`row`, `col`) lies within `whole`.
void require_inside(const char* call, extent whole, index row, index col, extent part);

}  // namespace weft::detail

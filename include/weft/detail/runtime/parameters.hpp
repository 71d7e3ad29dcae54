// The checks on the positions, ranges and shares that calls are given.
#pragma once

#include "weft/detail/device/bins.hpp"
#include "weft/detail/device/extent.hpp"

namespace weft::detail {

/// `count` positions, `step` apart.
struct progression {
  index first;
  index count;
  index step;
};

/// What a slice takes of `length` positions. Throws value_error for a step of 0, and shape_error if an end is outside.
progression progression_within(index first, index last, index step, index length, const char* of_what);

/// Throws value_error unless `shape` has this element.
void require_element(const char* call, extent shape, index row, index col);

/// Throws value_error if there are `indices`, but none of the `choices` in a `shape` that they could name.
void require_choice(const char* call, index choices, index indices, extent shape);

/// How many blocks of `block` lie down and across `whole`. Throws shape_error unless they divide it.
extent blocks_within(extent whole, extent block);

/// Throws shape_error unless two batches have as many blocks.
void require_as_many_blocks(const char* call, const char* first, index first_count, const char* second,
                            index second_count);

/// The shape of `count` blocks, one above the other. Throws shape_error if that is too large.
extent stacked_extent(const char* call, index count, extent block);

/// Throws shape_error if `count` is negative, and value_error if it is too many bins, or none for some `keys`.
void require_bin_count(index count, index keys);

/// Throws value_error unless `q` is from 0 to 1.
void require_share(const char* call, double q);

/// Throws value_error unless `low` is below `high`, and a type with these limits holds all that lies between.
void require_integer_range(__int128_t low, __int128_t high, __int128_t least, __int128_t greatest);

/// Real is float or double. Throws value_error unless the range can be cut into that many bins whose edges differ.
template <class Real>
bin_of<Real> equal_bins(index count, double low, double high, bool of_integers);

}  // namespace weft::detail

// Questions about strided memory: what it spans, whether two regions meet, and whether one can be used.
#pragma once

#include <cstddef>
#include <cstdint>

#include "weft/detail/device/access/accessor.hpp"

namespace weft::detail {

struct address_range {
  std::uintptr_t first;
  std::uintptr_t end;
};

inline address_range range_of(const void* memory, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(memory);
  return {first, first + bytes};
}

inline bool meet(address_range x, address_range y) { return x.first < y.end && y.first < x.end; }

/// From the lowest byte of a region to just past its highest. One with no memory has an empty span at 0.
inline address_range span_of(const region& r) {
  if (r.origin == nullptr || r.shape.size() == 0) return {};
  const index down = (r.shape.rows - 1) * r.row_step;
  const index across = (r.shape.cols - 1) * r.col_step;
  const auto origin = reinterpret_cast<std::uintptr_t>(r.origin);
  return {origin + static_cast<std::uintptr_t>(min_of<index>(down, 0) + min_of<index>(across, 0)),
          origin + static_cast<std::uintptr_t>(max_of<index>(down, 0) + max_of<index>(across, 0) + r.element_size)};
}

/// False only if the two regions share no byte. Regions that interleave count as meeting.
inline bool may_meet(const region& a, const region& b) { return meet(span_of(a), span_of(b)); }

/// Whether two regions of one shape hold each element at the same address.
inline bool coincide(const region& a, const region& b) {
  return a.origin == b.origin && a.element_size == b.element_size && (a.shape.rows == 1 || a.row_step == b.row_step) &&
         (a.shape.cols == 1 || a.col_step == b.col_step);
}

/// Throws value_error if two elements of an output have one address, so that writes to them would race.
void require_distinct_elements(const char* call, const region& output);

/// The same for `count` blocks like `first`, which are `step` bytes apart.
void require_distinct_blocks(const char* call, const region& first, index count, index step);

/// Throws value_error if two outputs share a byte. They may interleave.
void require_separate(const char* call, const region& a, const region& b);

/// Borrowed memory, with strides in elements.
struct borrowed {
  const void* origin;
  extent shape;
  index row_stride;
  index col_stride;
  std::size_t element_size;
  std::size_t alignment;
};

/// Throws shape_error for sizes or strides that overflow, and value_error for memory that a kernel could not use.
void require_usable(const char* call, const borrowed& memory);

/// Elements, counted from a block's origin.
struct element_span {
  index first;
  index length;
};

/// What `count` blocks like `first` span, when they are `stride` elements apart. Throws as require_usable() does.
element_span span_of_blocks(const borrowed& first, index count, index stride);

}  // namespace weft::detail

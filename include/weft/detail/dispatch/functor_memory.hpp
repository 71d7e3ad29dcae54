// Finding the memory that a user's functor may read, from the addresses among its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "weft/detail/runtime/region.hpp"

namespace weft::detail {

/// Lies just before the pointer in a vector_view or matrix_view, so that a search learns how far that pointer reaches.
struct marked_span {
  static constexpr std::uint64_t expected = 0xd1b54a32d192ed03;  // Arbitrary, and no address.

  std::uint64_t mark = expected;
  address_range span{};
};

/// Memory that a call writes, and the allocation that it is part of, if that is known.
struct written_memory {
  address_range span;
  address_range allocation;
};

/// Whether `bytes` has an address that may lead to `output`, at any multiple of `step`.
bool has_address_of(const written_memory& output, const void* bytes, std::size_t size, std::size_t step);

/// Whether `f` may read `output`. A number that only looks like such an address costs a temporary, and no more.
template <class F>
bool may_read([[maybe_unused]] const F& f, [[maybe_unused]] const written_memory& output) {
  [[maybe_unused]] constexpr std::size_t step = min_of(alignof(F), alignof(void*));
  if constexpr (sizeof(F) < sizeof(void*) || std::is_arithmetic_v<F>) {
    return false;
#if __has_builtin(__builtin_clear_padding) && !defined(__CUDACC__)
  } else if constexpr (std::is_trivially_copyable_v<F>) {
    F cleared = f;  // Padding may hold parts of old addresses.
    __builtin_clear_padding(std::addressof(cleared));
    return has_address_of(output, std::addressof(cleared), sizeof(F), step);
#endif
  } else {
    return has_address_of(output, std::addressof(f), sizeof(F), step);
  }
}

}  // namespace weft::detail

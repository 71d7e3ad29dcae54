// How large a staged tile is, and where its elements lie in shared memory.
#pragma once

#include "weft/block/tile.hpp"
#include "weft/detail/device/access/strided.hpp"

namespace weft::detail {

/// A block of Threads threads with Each elements of T apiece.
template <class T, int Threads, int Each>
struct staged_size {
  using value_type = T;
  static constexpr int threads = Threads;
  static constexpr int each = Each;
  static constexpr int elements = Threads * Each;
  static constexpr int bits = bits_for(elements);

  /// The eighth is room for a padding.
  using storage = tile<T, 1, elements + elements / 8>;
};

/// 128 bytes a thread spread the cost of finding its place; 16 KiB a block let a dozen blocks overlap their loads.
template <class T>
inline constexpr int staged_each =
    static_cast<int>(std::bit_floor(std::max<std::size_t>(1, (on_gpu ? 128 : 32) / sizeof(T))));

template <class T>
using usual_size = staged_size<T, (sizeof(T) > 256 ? 32 : (on_gpu ? 128 : 64)), staged_each<T>>;

/// How many blocks of usual_size to leave registers for. Lazy views are staged through registers, and need more.
template <class From, class Sum>
inline constexpr int usual_residents = sizeof(Sum) > 32   ? 4
                                       : sizeof(Sum) > 16 ? (is_strided<From> ? 7 : 4)
                                                          : (is_strided<From> ? 8 : 5);

/// Where a tile's elements lie in shared memory, so that the threads are spread over the banks. Either `gap` unused
/// ones follow every 2^`period_bits`, or the bits `swizzle` of an element's number are flipped by those three places
/// higher.
struct padding {
  int period_bits;
  int gap;
  int swizzle = 0;

  WEFT_DEVICE WEFT_INLINE int place(int n) const { return (n ^ (n >> 3 & swizzle)) + (n >> period_bits) * gap; }
};

/// For threads that read 16 bytes at a time from runs of up to 128. Gaps would do, but would make each 128 bytes of
/// device memory straddle two rows of banks, which slows the copy by a twentieth.
constexpr padding swizzled(std::size_t value_bytes) { return {0, 0, 7 * values_in_16_bytes(value_bytes)}; }

/// The padding for threads that start `apart` elements from each other, in groups that read `together` neighbours.
constexpr padding padding_for(std::size_t value_bytes, int apart, int together) {
  if (static_cast<std::size_t>(together) * value_bytes >= 128) return {0, 0};
  const int gap = max_of(together, values_in_16_bytes(value_bytes));
  return {bits_for(max_of(apart, 8 * gap)), gap};
}

}  // namespace weft::detail

// How one block hands a sum to others that are running.
#pragma once

#include "weft/detail/device/words.hpp"

namespace weft::detail {

/// A sum on its way from one block to others. Each word holds four of its bytes and a mark, and so shows by itself
/// whether it has arrived: no fence is needed. It starts as zeros.
template <class Sum>
struct posted {
  static constexpr int size = (sizeof(Sum) + 3) / 4;
  static constexpr std::uint64_t mark = std::uint64_t{1} << 32;

  slots<std::uint64_t, size> words;

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void post(Block& block, const Sum& sum) {
    std::uint32_t parts[size] = {};
    memcpy(parts, static_cast<const void*>(&sum), sizeof(Sum));
    WEFT_UNROLL
    for (int w = 0; w < size; ++w) block.atomic_store(&words[w], mark | parts[w]);
  }

  /// A copy of what is here now.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE posted peek(Block& block) {
    posted seen;
    WEFT_UNROLL
    for (int w = 0; w < size; ++w) seen.words[w] = block.atomic_load(&words[w]);
    return seen;
  }

  WEFT_DEVICE WEFT_INLINE bool arrived() const {
    std::uint64_t all = mark;
    WEFT_UNROLL
    for (int w = 0; w < size; ++w) all &= words[w];
    return all != 0;
  }

  WEFT_DEVICE WEFT_INLINE Sum sum() const {
    std::uint32_t parts[size];
    WEFT_UNROLL
    for (int w = 0; w < size; ++w) parts[w] = static_cast<std::uint32_t>(words[w]);
    slots<Sum, 1> whole;
    memcpy(static_cast<void*>(whole.values), parts, sizeof(Sum));
    return whole[0];
  }
};

/// A double fits one word: its bits are inverted, and the one NaN that would then be 0 is sent as another.
template <>
struct posted<double> {
  static constexpr int size = 1;

  slots<std::uint64_t, 1> words;

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void post(Block& block, double sum) {
    block.atomic_store(&words[0], max_of<std::uint64_t>(~same_bits<std::uint64_t>(sum), 1));
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE posted peek(Block& block) {
    posted seen;
    seen.words[0] = block.atomic_load(&words[0]);
    return seen;
  }

  WEFT_DEVICE WEFT_INLINE bool arrived() const { return words[0] != 0; }
  WEFT_DEVICE WEFT_INLINE double sum() const { return same_bits<double>(~words[0]); }
};

template <class Block, class Sum>
WEFT_DEVICE WEFT_INLINE Sum await_sum(Block& block, posted<Sum>& place) {
  posted<Sum> seen = place.peek(block);
  while (!seen.arrived()) seen = place.peek(block);
  return seen.sum();
}

}  // namespace weft::detail

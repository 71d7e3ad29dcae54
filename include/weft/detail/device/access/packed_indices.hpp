// Indices that are stored in 32 bits where they fit, since reading them is most of what some kernels do.
#pragma once

#include "weft/detail/device/access/strided.hpp"

namespace weft::detail {

/// A vector of `index`, each in one or two words. The width is no part of the type, so one kernel serves both.
struct packed_indices {
  using value_type = index;

  std::uint32_t* data;
  int words;

  /// How many words the numbers below `limit` need.
  static constexpr int words_for(index limit) { return limit <= index{1} << 32 ? 1 : 2; }

  WEFT_DEVICE WEFT_INLINE index operator()(index /*row*/, index n) const {
    const std::uint32_t* const at = data + n * words;
    return static_cast<index>(std::uint64_t{words == 2 ? at[1] : 0} << 32 | at[0]);
  }

  WEFT_DEVICE WEFT_INLINE void set(index n, index value) const {
    std::uint32_t* const at = data + n * words;
    at[0] = static_cast<std::uint32_t>(value);
    if (words == 2) at[1] = static_cast<std::uint32_t>(value >> 32);
  }

  region memory(extent shape) const {
    const index size = words * index{sizeof(std::uint32_t)};
    return {data, size, shape.cols * size, size, shape};
  }
};

}  // namespace weft::detail

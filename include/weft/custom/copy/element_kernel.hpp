// The kernel for short steps between others, where each thread works alone.
#pragma once

#include "weft/core/config.hpp"

namespace weft::detail {

/// Calls `f(n)` for each n below `count`.
template <class F>
struct element_kernel {
  static constexpr int threads = 256;
  static constexpr int each = 2;

  index count;
  F f;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const index first = block.number() * (threads * each) + block.thread();
    WEFT_UNROLL
    for (int k = 0; k < each; ++k) {
      if (first + k * threads < count) f(first + k * threads);
    }
  }
};

}  // namespace weft::detail

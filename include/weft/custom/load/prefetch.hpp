// Sends for the memory behind an element, which another block will soon read.
#pragma once

#include "weft/custom/load/patch.hpp"

namespace weft::detail {

template <class Block>
WEFT_DEVICE WEFT_INLINE void prefetch(Block& /*block*/, const list<>& /*none*/, index /*row*/, index /*col*/) {}

template <class Block, class X, class... Rest>
WEFT_DEVICE WEFT_INLINE void prefetch(Block& block, const list<X, Rest...>& xs, index row, index col) {
  prefetch(block, xs.first, row, col);
  prefetch(block, xs.rest, row, col);
}

template <class Block, class X>
WEFT_DEVICE WEFT_INLINE void prefetch([[maybe_unused]] Block& block, [[maybe_unused]] const X& x,
                                      [[maybe_unused]] index row, [[maybe_unused]] index col) {
  if constexpr (is_strided<X>) {
    block.prefetch(&x(row, col));
  } else if constexpr (is_mapped<X>) {
    prefetch(block, x.xs, row, col);
  } else {
    located(x, patch<1, 1>{row, col, 0, 0, 1},
            [&]<class Source>([[maybe_unused]] const Source& source, [[maybe_unused]] const patch<1, 1>& part) {
              if constexpr (is_strided<Source> || is_mapped<Source>) prefetch(block, source, part.row, part.col);
            });
  }
}

}  // namespace weft::detail

// Goes through part of a row in any order, with a block's loads wide and in flight together.
#pragma once

#include "weft/custom/load/patch.hpp"

namespace weft::detail {

/// Calls `f(element)` on this thread's share of the `length` elements of a row from `begin` on.
template <class Block, class X, class F>
WEFT_DEVICE WEFT_INLINE void sweep(Block& block, const X& x, index row, index begin, int length, const F& f) {
  constexpr int n = min_of(pack_size<X, typename X::value_type>, 8);
  constexpr int packs = min_of(packs_in_flight<n, widest_element<X>>, 4);
  constexpr int round = Block::threads * n;
  const int in_packs = length - length % n;
  WEFT_ROLLED
  for (int at = block.thread() * n; at < in_packs; at += round * packs) {
    const patch<n, packs> part{row, begin + at, 0, round, (in_packs - 1 - at) / round + 1};
    const fetched<X, patch<n, packs>> values(block, x, part);
    part.for_each([&](int p) {
      WEFT_UNROLL
      for (int j = 0; j < n; ++j) f(values.at(x, p, j));
    });
  }
  if (block.thread() < length - in_packs) f(x(row, begin + in_packs + block.thread()));
}

}  // namespace weft::detail

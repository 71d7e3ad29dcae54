// Running sums of integers across the threads of a warp or a block.
#pragma once

#include "weft/block/context.hpp"

namespace weft::detail {

/// The sum of `mine` over this lane and those before it. Every lane must call it.
template <class Block, class T>
WEFT_DEVICE WEFT_INLINE T sum_through_lane(Block& block, T mine) {
  WEFT_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = block.shuffle(mine, block.lane() - distance);
    if (block.lane() >= distance) mine += earlier;
  }
  return mine;
}

template <class T>
struct warp_sums {
  T before;  ///< Of the warps before this one.
  T total;
};

/// Adds up what the last lane of each warp passes. Every thread must call it, and `exchange` must not be reused before
/// the next sync().
template <class Block, class T>
WEFT_DEVICE WEFT_INLINE warp_sums<T> sum_warps(Block& block, T of_warp,
                                               slots<T, Block::threads / warp_size>& exchange) {
  if (block.lane() == warp_size - 1) exchange[block.warp()] = of_warp;
  block.sync();
  warp_sums<T> sums{};
  WEFT_UNROLL
  for (int warp = 0; warp < Block::threads / warp_size; ++warp) {
    sums.before += warp < block.warp() ? exchange[warp] : 0;
    sums.total += exchange[warp];
  }
  return sums;
}

}  // namespace weft::detail

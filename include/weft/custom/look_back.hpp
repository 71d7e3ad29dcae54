// How each block of a scan learns the total of the tiles before its own, so that a long line is read only once.
//
// A line's tiles are the leaves of a tree. Each block posts one sum: that of the largest node that ends with its tile.
// It then merges the nodes that cover all earlier tiles. Which nodes those are depends only on the tile's number, never
// on which blocks happen to have finished, so runs repeat; and a float total gathers only a tree's error.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "weft/core/call.hpp"
#include "weft/custom/line_runs.hpp"

namespace weft::detail {

/// A tree in which each node has 2^`fan_bits` children. The digits of `count`, in that base, say how many nodes of
/// each size cover the first `count` leaves.
struct tile_tree {
  int fan_bits;

  WEFT_HOST_DEVICE constexpr int last_digit(index n) const { return static_cast<int>(n) & ((1 << fan_bits) - 1); }

  WEFT_HOST_DEVICE constexpr int nodes_over(index count) const {
    int nodes = 0;
    for (; count > 0; count >>= fan_bits) nodes += last_digit(count);
    return nodes;
  }

  /// Where one of those nodes ends. They are numbered from the last.
  WEFT_HOST_DEVICE constexpr index end_of_node(index count, int node) const {
    int shift = 0;
    for (; node >= last_digit(count); count >>= fan_bits, shift += fan_bits) node -= last_digit(count);
    return (count - node) << shift;
  }

  /// Where the largest node starts that ends at `end`, which is positive.
  WEFT_HOST_DEVICE constexpr index start_of_node(index end) const {
    int shift = 0;
    while (last_digit(end >> shift) == 0) shift += fan_bits;
    return end - (index{1} << shift);
  }
};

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

template <class Sum>
class look_back {
 public:
  /// A place for each tile of each line, and one to count the blocks in.
  static index scratch_for(const line_plan& plan) { return plan.shape.rows * plan.pieces + 1; }

  /// Queues the zeroing of that scratch memory. A node has about as many children as a line has threads to read them.
  look_back(const call& owner, const line_plan& plan, posted<Sum>* memory)
      : board_(plan.piece_layout(memory)),
        tree_{std::clamp(plan.sharer_bits(), 2, on_gpu ? 6 : 2)},
        turns_(memory[scratch_for(plan) - 1].words.values) {
    owner.clear(memory, static_cast<std::size_t>(scratch_for(plan)) * sizeof(posted<Sum>));
  }

  /// Numbers the blocks as they start. A block waits only for lower numbers, which are therefore running or done.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE index take_turn(Block& block, index& shared_turn) const {
    if (block.thread() == 0) shared_turn = static_cast<index>(block.atomic_add(turns_, 1));
    block.sync();
    return shared_turn;
  }

  /// Given the `total` of this thread's line in the block's tile, returns that of the line's earlier tiles.
  /// Every thread must call it.
  template <class Block, class Fold>
  WEFT_DEVICE WEFT_INLINE maybe<Sum> total_before(Block& block, const line_plan& plan, const Fold& fold,
                                                  const assignment& work, const Sum& total,
                                                  tile<Sum, 1, Block::threads>& exchange) const {
    const seat place = plan.seat_of(block.thread());
    const bool seated = place.line < work.lines;
    const index line = work.first_line + place.line;
    maybe<Sum> before;
    // First come the earlier tiles of the block's own node. If posting that waited for the rest as well, each block
    // would wait for the one before it.
    index begin = tree_.start_of_node(work.piece + 1);
    index end = work.piece;
    WEFT_ROLLED
    for (int round = 0; round < 2; ++round, end = begin, begin = 0) {
      if (end > begin) {
        const int nodes = tree_.nodes_over(end - begin);
        const int each = ((nodes - 1) >> plan.sharer_bits()) + 1;
        const int runs = seated ? (nodes + each - 1) / each : 0;
        const int left = nodes - place.run * each;
        const Sum mine =
            place.run < runs ? gather(block, fold, line, begin, end, left - 1, max_of(left - each, 0)) : blank<Sum>();
        block.sync();
        const Sum merged = merge_runs<false>(block, plan, fold, mine, place, runs, exchange).total;
        if (seated) before = before.has_value() ? fold.merge(merged, *before) : merged;
      }
      if (round == 0 && seated && place.run == 0) {
        board_(line, work.piece).post(block, before.has_value() ? fold.merge(*before, total) : total);
      }
    }
    return before;
  }

 private:
  /// Waits for nodes `first` down to `last` of those that cover tiles `begin` to `end`, and merges them.
  template <class Block, class Fold>
  WEFT_DEVICE WEFT_INLINE Sum gather(Block& block, const Fold& fold, index line, index begin, index end, int first,
                                     int last) const {
    constexpr int batch = posted<Sum>::size == 1 ? 2 : 1;  // More reads in flight would spill registers.
    maybe<Sum> so_far;
    WEFT_ROLLED
    for (int node = first; node >= last; node -= batch) {
      posted<Sum>* at[batch];
      slots<posted<Sum>, batch> seen;
      WEFT_UNROLL
      for (int j = 0; j < batch; ++j) {
        if (node - j < last) break;
        at[j] = &board_(line, begin + tree_.end_of_node(end - begin, node - j) - 1);
        seen[j] = at[j]->peek(block);
      }
      WEFT_UNROLL
      for (int j = 0; j < batch; ++j) {
        if (node - j < last) break;
        while (!seen[j].arrived()) seen[j] = at[j]->peek(block);
        append(fold, so_far, seen[j].sum());
      }
    }
    return *so_far;
  }

  strided<posted<Sum>> board_;  ///< Lines by tiles.
  tile_tree tree_;
  std::uint64_t* turns_;
};

}  // namespace weft::detail

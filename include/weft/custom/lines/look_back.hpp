// How each block of a scan learns the total of the tiles before its own, so that a long line is read only once.
//
// A line's tiles are the leaves of a tree. Each block posts one sum: that of the largest node that ends with its tile.
// It then goes from its leaf to the root, and at each level puts the earlier siblings in front of what it has. Which
// nodes those are depends only on the tile's number, never on which blocks happen to have finished, so runs repeat. And
// the total up to the end of one tile is, to the bit, what the next tile finds for its start.
#pragma once

#include "weft/custom/lines/line_plan.hpp"
#include "weft/custom/lines/posted.hpp"
#include "weft/detail/device/folds/scan.hpp"

namespace weft::detail {

/// A tree over tiles, in which each node has 2^`fan_bits` children. A node is known by its last tile.
struct tile_tree {
  int fan_bits;

  /// How many siblings come before the node at `level` that holds `tile`. The leaves are level 0.
  WEFT_HOST_DEVICE constexpr int earlier_siblings(int tile, int level) const {
    return tile >> level * fan_bits & ((1 << fan_bits) - 1);
  }

  /// How many tiles a node at `level` holds.
  WEFT_HOST_DEVICE constexpr int width(int level) const { return 1 << level * fan_bits; }

  /// One of those siblings, counted from the first.
  WEFT_HOST_DEVICE constexpr int sibling(int tile, int level, int which) const {
    return ((tile >> level * fan_bits) - earlier_siblings(tile, level) + which + 1) * width(level) - 1;
  }

  /// The level of the largest node that ends with `tile`.
  WEFT_HOST_DEVICE constexpr int level_ended_by(int tile) const {
    int level = 0;
    while (earlier_siblings(tile, level) == (1 << fan_bits) - 1) ++level;
    return level;
  }

  /// From this level up, nothing comes before `tile`.
  WEFT_HOST_DEVICE constexpr int levels_before(int tile) const {
    int levels = 0;
    for (; tile != 0; tile >>= fan_bits) ++levels;
    return levels;
  }
};

template <class Sum>
class look_back {
 public:
  /// A place for each tile of each line, and one to count the blocks in.
  static index scratch_for(const line_plan& plan) { return plan.shape.rows * plan.sections + 1; }

  /// That scratch memory must be zeros. Each trip to the cache adds to a block's life, so the tree is chosen for the
  /// line's threads to read four levels at once: with a thread for each node, or if they are few for each level.
  look_back(const line_plan& plan, posted<Sum>* memory)
      : board_(plan.section_layout(memory)),
        tree_{std::clamp(plan.sharer_bits() - 2, 2, on_gpu ? 5 : 3)},
        reader_bits_(plan.sharer_bits() >= 4 ? tree_.fan_bits : 0),
        turns_(memory[scratch_for(plan) - 1].words.values) {}

  /// Numbers the blocks as they start. A block waits only for lower numbers, which are therefore running or done.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE index take_turn(Block& block) const {
    return static_cast<index>(block.atomic_add(turns_, 1));
  }

  /// Given the `total` of this thread's line in the block's tile, returns where that lies in the line, with no init.
  /// Every thread must call it, and it syncs them at least once.
  template <class Block, class Op>
  WEFT_DEVICE WEFT_INLINE stretch<Sum, Op> place_tile(Block& block, const line_plan& plan,
                                                      const operator_fold<Sum, Op>& fold, const assignment& work,
                                                      const Sum& total, tile<Sum, 1, Block::threads>& exchange) const {
    const seat place = plan.seat_of(block.thread());
    const bool seated = place.line < work.lines;
    const int own = static_cast<int>(work.section);  // A line of 2^31 tiles would not fit in memory.
    const int levels = tree_.levels_before(own);
    const int own_level = tree_.level_ended_by(own);
    const auto slot = [&](int run) -> Sum& { return exchange(0, (run << plan.line_bits) + place.line); };
    const auto posted_by = [&](int tile) { return &board_(work.first_line + place.line, tile); };

    if (levels == 0) block.sync();
    stretch<Sum, Op> found{{}, total, total};
    WEFT_ROLLED
    for (int first = 0;;) {
      // If posting waited for the higher levels as well, each block would wait for the one before it.
      if (first == own_level && seated && place.run == 0) posted_by(own)->post(block, found.end);
      if (first == levels) return found;
      const int end =
          min_of(first + (1 << (plan.sharer_bits() - reader_bits_)), first < own_level ? own_level : levels);
      block.sync();
      const int which = place.run & ((1 << reader_bits_) - 1);
      if (const int level = first + (place.run >> reader_bits_); seated && level < end) {
        const int siblings = tree_.earlier_siblings(own, level);
        if (which < siblings) {
          slot(place.run) = fold_posted(block, fold, posted_by(tree_.sibling(own, level, which)),
                                        tree_.width(level) * board_.col_stride, reader_bits_ > 0 ? 1 : siblings);
        }
      }
      block.sync();
      if (reader_bits_ > 0) {
        if (const int level = first + (place.run >> reader_bits_); seated && level < end && which == 0) {
          Sum earlier = slot(place.run);
          const int siblings = tree_.earlier_siblings(own, level);
          for (int next = 1; next < siblings; ++next) earlier = fold.merge(earlier, slot(place.run + next));
          slot(place.run) = earlier;
        }
        block.sync();
      }
      WEFT_ROLLED
      for (int level = first; level < end && seated; ++level) {
        if (tree_.earlier_siblings(own, level) == 0) continue;
        const Sum earlier = slot((level - first) << reader_bits_);
        found.start = found.start.has_value() ? fold.merge(earlier, *found.start) : earlier;
        found.end = fold.merge(earlier, found.end);
      }
      first = end;
    }
  }

 private:
  /// Waits for `count` sums that lie `step` apart, and folds them.
  template <class Block, class Fold>
  WEFT_DEVICE WEFT_INLINE static Sum fold_posted(Block& block, const Fold& fold, posted<Sum>* next, index step,
                                                 int count) {
    maybe<Sum> so_far;
    WEFT_ROLLED
    for (; count > 0; --count, next += step) append(fold, so_far, await_sum(block, *next));
    return *so_far;
  }

  strided<posted<Sum>> board_;  ///< Lines by tiles.
  tile_tree tree_;
  int reader_bits_;  ///< 2^this threads read each level.
  std::uint64_t* turns_;
};

}  // namespace weft::detail

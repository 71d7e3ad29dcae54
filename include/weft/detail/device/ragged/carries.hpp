// Joins the parts of the lines that tiles cut.
//
// A tile's *tail* is the fold of its elements in the line that is open at its end, and its *head* that of its elements
// in an earlier tile's line that it ends. Above the tails stands a tree, in which each node has the tail of its tiles.
#pragma once

#include "weft/detail/device/folds/scan.hpp"
#include "weft/detail/device/ragged/jobs.hpp"

namespace weft::detail {

template <class Sum>
struct tail_tree {
  static constexpr int fan_bits = on_gpu ? 5 : 2;

  Sum* nodes;  ///< A row of `cols` for each, level after level from the tiles up. Those with no tail are unset.
  ragged_tiles tiles;
  index cols;

  WEFT_HOST_DEVICE index width(int level) const { return tiles.count >> level * fan_bits; }

  WEFT_HOST_DEVICE int top() const {
    int level = 0;
    while (tiles.longest_span >> level * fan_bits > 2 << fan_bits) ++level;
    return level;
  }

  WEFT_HOST_DEVICE index nodes_below(int level) const {
    index count = 0;
    for (int lower = 0; lower < level; ++lower) count += width(lower);
    return count;
  }

  WEFT_DEVICE WEFT_INLINE Sum& at(int level, index node, index col) const {
    return nodes[(nodes_below(level) + node) * cols + col];
  }

  /// The fold of the nodes from `first` up to `end`, one after another.
  template <class Fold>
  WEFT_DEVICE WEFT_INLINE maybe<Sum> fold_of(const Fold& fold, int level, index first, index end, index col) const {
    if (first >= end) return {};
    const Sum* const row = &at(level, first, col);
    const auto count = static_cast<int>(end - first);
    Sum total = *row;
    constexpr int batch = sizeof(Sum) <= 8 ? 8 : 2;
    WEFT_ROLLED
    for (int n = 1; n < count; n += batch) {
      slots<Sum, batch> next;
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) next[k] = row[min_of(n + k, count - 1) * cols];
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (n + k < count) total = fold.merge(total, next[k]);
      }
    }
    return total;
  }

  /// The fold of a line that starts in the tile `first`, over the siblings that come before the node of `tile`.
  template <class Fold>
  WEFT_DEVICE WEFT_INLINE maybe<Sum> before(const Fold& fold, int level, index first, index tile, index col) const {
    const index node = tile >> level * fan_bits;
    const index eldest = level == top() ? 0 : node >> fan_bits << fan_bits;
    return fold_of(fold, level, max_of(eldest, first >> level * fan_bits), node, col);
  }
};

/// Fills one level of the tree from the level below. Past the top, it calls `finish(tree, fold, tile, col)`. Being one
/// functor, the two are one kernel.
template <class Fold, class Finish>
struct climb_tree {
  tail_tree<typename Fold::sum> tree;
  Fold fold;
  Finish finish;
  int level;

  WEFT_DEVICE void operator()(index n) const {
    if (tree.tiles.refused()) return;
    const index node = tree.cols == 1 ? n : n / tree.cols;
    const index col = n - node * tree.cols;
    if (level > tree.top()) return finish(tree, fold, node, col);
    const path_split open = tree.tiles.splits[(node + 1) << level * tree.fan_bits];
    if (!open.cuts_line()) return;
    const index first = max_of(node << tree.fan_bits, tree.tiles.first_of(open) >> (level - 1) * tree.fan_bits);
    tree.at(level, node, col) = *tree.fold_of(fold, level - 1, first, (node + 1) << tree.fan_bits, col);
  }
};

/// Gives `sink` the line that a tile ends, if an earlier one began it.
template <class Sum, class Sink>
struct finish_cut_line {
  Sum* heads;
  Sink sink;

  template <class Fold>
  WEFT_DEVICE void operator()(const tail_tree<Sum>& tree, const Fold& fold, index tile, index col) const {
    const path_split at = tree.tiles.splits[tile];
    if (!at.cuts_line() || tree.tiles.splits[tile + 1].line == at.line) return;
    const index first = tree.tiles.first_of(at);
    maybe<Sum> total;
    WEFT_ROLLED
    for (int level = tree.top(); level >= 0; --level) {
      const maybe<Sum> part = tree.before(fold, level, first, tile, col);
      if (part.has_value()) append(fold, total, *part);
    }
    if (at.is_within_line()) append(fold, total, heads[tile * tree.cols + col]);
    sink(line_place{at.line, col, at.line_start, at.length()}, *total);
  }
};

/// Writes the value of a scan at the end of each tile that cuts a line. The nodes are the nested stretches of
/// detail/device/folds/scan.hpp.
template <class Carry, class Op>
struct scan_to_tile_end {
  Carry* ends;
  maybe<Carry> init;

  WEFT_DEVICE void operator()(const tail_tree<Carry>& tree, const operator_fold<Carry, Op>& fold, index tile,
                              index /*col*/) const {
    const path_split open = tree.tiles.splits[tile + 1];
    if (!open.cuts_line()) return;
    const index first = tree.tiles.first_of(open);
    const index last = tree.tiles.last_of(open);
    auto outer = stretch<Carry, Op>::last(init);
    WEFT_ROLLED
    for (int level = tree.top(); level >= 0; --level) {
      const maybe<Carry> before = tree.before(fold, level, first, tile, 0);
      const index node = tile >> level * tree.fan_bits;
      if (last >> level * tree.fan_bits == node) {
        outer = stretch<Carry, Op>::last(before.has_value() ? outer.at(fold, *before) : outer.start);
        continue;
      }
      const Carry own = tree.at(level, node, 0);
      maybe<Carry> through = before;
      append(fold, through, own);
      if (level == 0) ends[tile] = outer.at(fold, *through);
      outer = outer.within(fold, before, own, *through);
    }
  }
};

/// What a thread knows as it scans the lines of its elements, one element at a time.
template <class Sum, class Carry, class Op>
class line_scanner {
 public:
  WEFT_DEVICE WEFT_INLINE explicit line_scanner(const stretch<Carry, Op>& part)
      : part_(part), previous_(convert<Sum>(*part.start)) {}

  WEFT_DEVICE WEFT_INLINE Sum next(const operator_fold<Carry, Op>& fold, const Sum& x, bool exclusive) {
    append(fold, so_far_, convert<Carry>(x));
    const Sum before = previous_;
    previous_ = convert<Sum>(part_.at(fold, *so_far_));
    return exclusive ? before : previous_;
  }

 private:
  stretch<Carry, Op> part_;
  maybe<Carry> so_far_;
  Sum previous_;
};

}  // namespace weft::detail

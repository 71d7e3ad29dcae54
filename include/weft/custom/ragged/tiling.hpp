// Cuts ragged lines into tiles, and climbs the tree that joins them again. Every path does both.
#pragma once

#include "weft/detail/device/ragged/carries.hpp"
#include "weft/detail/dispatch/for_each_element.hpp"

namespace weft::detail {

/// Queues split_path. The library has it for stored offsets.
void find_splits(const call& caller, const split_path<strided<const index>>& search);

inline namespace WEFT_PER_COMPILER {

template <class Offsets>
void find_splits(const call& caller, const split_path<Offsets>& search) {
  for_each_element(caller, search.tiles.count + 1 + search.checkers(), search);
}

/// Tiles of `size` steps. The host does not know the offsets, so some tiles at the end may be empty.
class tiled_path {
 public:
  template <class Offsets>
  tiled_path(const call& caller, const ragged_lines<Offsets>& lines, int size, int whole_line = 0)
      : count_(ceil_div(lines.elements + lines.count, size)),
        memory_(caller, lines.known.size == size ? 0 : count_ + 2) {
    auto* const refusal = lines.trusted ? nullptr : reinterpret_cast<unsigned*>(memory_.data() + count_ + 1);
    if (refusal != nullptr) caller.clear(refusal, sizeof(*refusal));
    const index span = min_of(count_, min_of(lines.elements, lines.known.longest_line) / size + 2);
    tiles_ = {lines.known.size == size ? lines.known.splits : memory_.data(), refusal, count_, size, span};
    if (lines.known.size != size) find_splits(caller, split_path<Offsets>{lines, tiles_, whole_line});
  }

  const ragged_tiles& tiles() const { return tiles_; }
  index count() const { return count_; }

 private:
  index count_;
  scratch<path_split> memory_;
  ragged_tiles tiles_{};
};

/// The tails of some tiles, and beside each one more value: a fold's head, or a scan's value at the tile's end.
template <class Sum>
class tile_sums {
 public:
  tile_sums(const call& caller, const ragged_tiles& tiles, index cols)
      : tree_{nullptr, tiles, cols}, memory_(caller, (tiles.count + tree_.nodes_below(tree_.top() + 1)) * cols) {
    tree_.nodes = memory_.data() + tiles.count * cols;
  }

  Sum* tails() const { return tree_.nodes; }
  Sum* others() const { return memory_.data(); }

  /// Builds the tree from the tails, and then calls `finish` for each tile and column.
  template <class Fold, class Finish>
  void climb(const call& caller, const Fold& fold, const Finish& finish) const {
    if (tree_.tiles.count == 1) return;
    for (int level = 1; level <= tree_.top() + 1; ++level) {
      for_each_element(caller, tree_.width(level > tree_.top() ? 0 : level) * tree_.cols,
                       climb_tree<Fold, Finish>{tree_, fold, finish, level});
    }
  }

 private:
  tail_tree<Sum> tree_;
  scratch<Sum> memory_;
};

/// Does a ragged_fold_job in tiles of `size` steps. `fold_tiles(tiles, heads, tails)` queues their work.
template <class Job, class FoldTiles>
void fold_in_tiles(const call& caller, const Job& job, int size, const FoldTiles& fold_tiles) {
  using sum = typename Job::sum;
  const tiled_path cut(caller, job.lines, size);
  const tile_sums<sum> sums(caller, cut.tiles(), job.cols);
  fold_tiles(cut.tiles(), sums.others(), sums.tails());
  sums.climb(caller, job.fold, finish_cut_line<sum, decltype(job.sink)>{sums.others(), job.sink});
}

/// How many steps a thread walks alone: enough to leave few parts to join, and few enough to fill the card.
inline int walk_length(index steps, index lanes) {
  if constexpr (!on_gpu) return longest_run;
  const index threads = 2048 * index{multiprocessors()};
  return static_cast<int>(std::clamp<index>(steps / max_of<index>(1, threads / lanes) / 32 * 32, 32, longest_run));
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

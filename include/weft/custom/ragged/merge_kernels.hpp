// Merges the sorted parts of the lines that tiles cut. Pass p reads buffer p % 2, and a line's own last pass writes the
// output.
#pragma once

#include "weft/custom/ragged/sort_kernel.hpp"

namespace weft::detail {

/// One tile of a merge's result.
struct merge_task {
  index first;
  index second;
  index to;
  int from_first;
  int count;
  bool is_last;  ///< Of its line's passes.
};

/// What the two kernels of one pass share.
template <class Item, class Less>
struct ragged_merge_pass {
  const Item* items;
  by_ordering<Less> less;
  merge_task* tasks;
  std::uint64_t* task_count;
};

/// Lists a pass's tasks, in any order. A tile stands for one in the line that it continues, and one in the line that it
/// begins and cuts.
template <class Item, class Less>
struct list_merges_kernel {
  static constexpr int threads = on_gpu ? 128 : 8;

  ragged_merge_pass<Item, Less> pass;
  ragged_tiles tiles;
  int number;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const index n = block.number() * threads + block.thread();
    if (n >= 2 * tiles.count || tiles.refused()) return;
    const index tile = n / 2;
    const path_split line = tiles.splits[tile + n % 2];
    if (!line.cuts_line()) return;
    const index first_tile = tiles.first_of(line);
    const index parts = (line.line_step + line.length() - 1) / tiles.size - first_tile + 1;
    const index width = index{1} << number;
    if ((n % 2 == 1 && first_tile != tile) || parts <= width) return;

    const auto start_of = [&](index part) {
      return part == 0 ? line.line_start : (part >= parts ? line.line_end : tiles.splits[first_tile + part].element);
    };
    const index eldest = (tile - first_tile) & -(2 * width);
    const index begin = start_of(eldest);
    const index first_size = start_of(eldest + width) - begin;
    const index second_size = start_of(eldest + 2 * width) - begin - first_size;
    const index taken = (tile - first_tile - eldest) * tiles.size;
    const index count = min_of<index>(tiles.size, first_size + second_size - taken);
    if (count <= 0) return;

    const Item* const items = pass.items + begin;
    const auto second_first = [&](index a, index b) { return pass.less(items[first_size + b], items[a]); };
    splits<index> at{};
    if constexpr (by_ordering<Less>::on_numbers) {
      at.before = merge_path(taken, first_size, second_size, second_first);
      const index skipped = taken - at.before;
      at.after = at.before + merge_path(count, first_size - at.before, second_size - skipped,
                                        [&](index a, index b) { return second_first(at.before + a, skipped + b); });
    } else {
      at = nested_splits<index>(taken, tiles.size, first_size, second_size, second_first);
    }
    pass.tasks[block.atomic_add(pass.task_count, 1)] = {begin + at.before,       begin + first_size + taken - at.before,
                                                        begin + taken,           static_cast<int>(at.after - at.before),
                                                        static_cast<int>(count), parts <= 2 * width};
  }
};

/// Only the GPU knows how many tasks there are, so a fixed number of blocks take them in turn.
template <class Item, class Less, class Out>
struct ragged_merge_kernel {
  using tile_type = usual_merge_tile<Item>;
  static constexpr int resident_blocks = sizeof(Item) <= 8 ? 4 : 1;
  struct shared {
    tile_type items;
  };

  ragged_merge_pass<Item, Less> pass;
  sorted_output<Item, Out> output;
  index blocks;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const auto tasks = static_cast<index>(*pass.task_count);
    WEFT_ROLLED
    for (index number = block.number(); number < tasks; number += blocks) {
      const merge_task task = pass.tasks[number];
      merge_into_tile(block, s.items, pass.items + task.first, pass.items + task.second - task.from_first,
                      task.from_first, task.count, pass.less);
      const sorted_output<Item, Out> to{task.is_last ? nullptr : output.next, output.to};
      WEFT_UNROLL
      for (int k = 0; k < tile_type::each; ++k) {
        const int place = block.thread() + k * tile_type::threads;
        if (place < task.count) to(task.to + place, s.items.in_turn(block.thread(), k)[0]);
      }
      block.sync();
    }
  }
};

}  // namespace weft::detail

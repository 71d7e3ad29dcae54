// Sorts lines of any length: one kernel sorts tiles, and passes of a second merge them.
//
// A source is an accessor of items with a row for each line. A sink is strided memory, or takes
// `sink(line, rank, item)`. It sees a line only after all of it has been read, so it may write where the source reads.
#pragma once

#include "weft/custom/load/staging.hpp"
#include "weft/custom/sort/items.hpp"
#include "weft/custom/sort/merge_tile.hpp"

namespace weft::detail {

/// More items a thread mean fewer searches, but a run's own sort grows with their square.
template <class Item>
inline constexpr int sorted_each = on_gpu ? (sizeof(Item) <= 4 ? 16 : (sizeof(Item) <= 16 ? 8 : 2)) : 4;

template <class Item>
using usual_merge_tile = merge_tile<Item, on_gpu ? (sizeof(Item) <= 64 ? 256 : 32) : 16, sorted_each<Item>>;

/// Saves two passes through memory, for items that are small enough.
template <class Item>
using large_merge_tile = merge_tile<Item, on_gpu ? 1024 : 32, sorted_each<Item>>;

/// Where a pass writes: to `next`, which holds the lines end to end, or if that is null to the sink.
template <class Item, class Sink>
struct pass_output {
  Item* next;
  index length;
  Sink sink;

  WEFT_DEVICE WEFT_INLINE void operator()(index line, index rank, const Item& item) const {
    if (next != nullptr) {
      next[line * length + rank] = item;
    } else if constexpr (is_strided<Sink>) {
      sink(line, rank) = item;
    } else {
      sink(line, rank, item);
    }
  }
};

/// Which way neighbouring threads go as they read and as they write: across lines, or along one.
struct sort_directions {
  bool reads_across;
  bool writes_across;
};

template <class Tile, class Source, class Less, class Output>
struct tile_sort_kernel {
  using item = typename Source::value_type;
  static constexpr int resident_blocks = sizeof(item) <= 16 ? max_of(1, 1024 / Tile::threads) : 1;
  struct shared {
    Tile items;
  };

  Source source;
  Less less;
  Output output;
  extent shape;
  int width_bits;
  sort_directions directions;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const window part = window_of(shape, block.block_row(), block.block_col(), Tile::bits - width_bits, width_bits);
    load(block, part, s.items);
    block.sync();
    s.items.sort(block, width_bits, part.rows, part.cols, less);
    if constexpr (is_strided<decltype(output.sink)>) {
      if (!directions.writes_across) {
        const auto to = output.next != nullptr ? strided<item>{output.next, output.length, 1} : output.sink;
        try_to_unstage<1>(block, s.items.data(), part, Tile::pad(), part.of(to));
        return;
      }
    }
    WEFT_ROLLED
    for (int n = block.thread(); n < Tile::size; n += Tile::threads) {
      if_inside(part, n, directions.writes_across,
                [&](index line, index rank, int place) { output(line, rank, s.items[place][0]); });
    }
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void load(Block& block, const window& part, Tile& items) const {
    if constexpr (is_strided<Source> && per_word<item> == 1 && 16 % sizeof(item) == 0) {
      if (!directions.reads_across && try_to_stream<1>(block, part.of(source), part, Tile::pad(), items.data())) return;
    }
    constexpr int batch = min_of(Tile::each, 4);
    WEFT_ROLLED
    for (int first = block.thread(); first < Tile::size; first += batch * Tile::threads) {
      slots<item, batch> loaded;
      slots<int, batch> places;
      make_blank(loaded);
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) {
        places[k] = -1;
        if_inside(part, first + k * Tile::threads, directions.reads_across, [&](index line, index position, int place) {
          loaded[k] = source(line, position);
          places[k] = place;
        });
      }
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (places[k] >= 0) items[places[k]][0] = loaded[k];
      }
    }
  }

  /// Calls `f(line, position, number in the tile)` for the block's nth element in the given direction, if it has one.
  template <class F>
  WEFT_DEVICE WEFT_INLINE void if_inside(const window& part, int n, bool across, const F& f) const {
    const int height_bits = Tile::bits - width_bits;
    const int line = across ? n & ((1 << height_bits) - 1) : part.row_of(n);
    const int position = across ? n >> height_bits : part.col_of(n);
    if (line < part.rows && position < part.cols) {
      f(part.row0 + line, part.col0 + position, (line << width_bits) + position);
    }
  }
};

/// One pass merges each two neighbouring sorted ranges of `width` items. Each block writes one tile of the result.
template <class Item>
struct merge_pass {
  using tile_type = usual_merge_tile<Item>;

  const Item* items;
  index length;
  index width;
  index* splits;  ///< For each block, how many items of its first range go before its tile.

  struct ranges {
    const Item* first;
    index first_size;
    index second_size;
    index taken;  ///< How many items of both go before the tile.
  };

  WEFT_DEVICE WEFT_INLINE ranges ranges_of(index line, index tile_number) const {
    const index position = tile_number * tile_type::size;
    const index begin = position & -(2 * width);
    const index first_size = min_of(width, length - begin);
    return {items + line * length + begin, first_size, min_of(width, length - begin - first_size), position - begin};
  }
};

/// Finds the splits ahead of the merge, whose blocks would each wait for a long chain of loads.
template <class Item, class Less>
struct split_kernel {
  static constexpr int threads = on_gpu ? 128 : 8;

  merge_pass<Item> pass;
  Less less;
  index tiles_per_line;
  index count;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const index n = block.number() * threads + block.thread();
    if (n >= count) return;
    const auto r = pass.ranges_of(n / tiles_per_line, n % tiles_per_line);
    const auto second_first = [&](index a, index b) { return less(r.first[r.first_size + b], r.first[a]); };
    if constexpr (Less::on_numbers) {
      pass.splits[n] = merge_path(r.taken, r.first_size, r.second_size, second_first);
    } else {
      pass.splits[n] =
          nested_splits<index>(r.taken, usual_merge_tile<Item>::size, r.first_size, r.second_size, second_first).before;
    }
  }
};

/// Leaves in `items` the merge of the first `from_first` of `count` items with the rest. Item n is `first[n]` or
/// `second[n]`. The block has synced when it returns.
template <class Block, class Tile, class Item, class Less>
WEFT_DEVICE WEFT_INLINE void merge_into_tile(Block& block, Tile& items, const Item* first, const Item* second,
                                             int from_first, int count, const Less& less) {
  typename Tile::run mine;
  WEFT_UNROLL
  for (int k = 0; k < Tile::each; ++k) {
    const int n = block.thread() + k * Tile::threads;
    if (n < count) mine[k][0] = (n < from_first ? first : second)[n];
  }
  WEFT_UNROLL
  for (int k = 0; k < Tile::each; ++k) items.in_turn(block.thread(), k) = mine[k];
  block.sync();
  const int start = block.thread() * Tile::each;
  items.merge(block, start < count, 0, from_first, count, start, less, mine);
  items.write(start, mine);
  block.sync();
}

template <class Item, class Less, class Output>
struct merge_kernel {
  using tile_type = usual_merge_tile<Item>;
  static constexpr int resident_blocks = sizeof(Item) <= 8 ? 5 : 1;
  struct shared {
    tile_type items;
  };

  merge_pass<Item> pass;
  Less less;
  Output output;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const index line = block.block_row();
    const index tile_number = block.block_col();
    const auto r = pass.ranges_of(line, tile_number);
    const index left = r.first_size + r.second_size - r.taken;
    const int count = static_cast<int>(min_of<index>(left, tile_type::size));
    const index split = pass.splits[block.number()];
    const int from_first = static_cast<int>((left > count ? pass.splits[block.number() + 1] : r.first_size) - split);
    merge_into_tile(block, s.items, kept(r.first + split),
                    kept(r.first + r.first_size + (r.taken - split) - from_first), from_first, count, less);

    const index position = tile_number * tile_type::size;
    if (output.next != nullptr && count == tile_type::size) {
      Item* const to = output.next + line * pass.length + position + block.thread();
      WEFT_UNROLL
      for (int k = 0; k < tile_type::each; ++k) to[k * tile_type::threads] = s.items.in_turn(block.thread(), k)[0];
    } else {
      WEFT_ROLLED
      for (int n = block.thread(); n < count; n += tile_type::threads) output(line, position + n, s.items[n][0]);
    }
  }
};

}  // namespace weft::detail

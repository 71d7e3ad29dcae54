// Folds a vector by a few keys, with no sort and no atomics.
#pragma once

#include "weft/block/context.hpp"
#include "weft/detail/device/folds/fold.hpp"
#include "weft/detail/device/ragged/keys.hpp"

namespace weft::detail {

/// The fold of `count` elements. It is blank if there are none.
template <class Sum>
struct counted {
  Sum total;
  index count;
};

template <class Fold>
struct counting_fold {
  using sum = counted<typename Fold::sum>;
  static constexpr bool commutes = Fold::commutes;

  Fold fold;

  WEFT_DEVICE WEFT_INLINE sum merge(const sum& x, const sum& y) const {
    if (x.count == 0 || y.count == 0) return x.count == 0 ? y : x;
    return {fold.merge(x.total, y.total), x.count + y.count};
  }
};

template <class Sink>
struct counted_sink {
  Sink sink;

  template <class Sum>
  WEFT_DEVICE WEFT_INLINE void operator()(index key, const counted<Sum>& group) const {
    const line_place place{key, 0, 0, group.count};
    group.count == 0 ? sink(place) : sink(place, group.total);
  }
};

/// Each warp takes a section in order, 32 elements at a time, into a table of its own with a sum for each key.
template <class From, class Keys, class Fold>
struct key_table_kernel {
  using sum = typename Fold::sum;
  static constexpr int warps = on_gpu ? 4 : 2;
  static constexpr int threads = warps * warp_size;
  static constexpr int resident_blocks = 4;
  static constexpr int most_keys = on_gpu ? max_of<int>(1, 12 * 1024 / (sizeof(sum) + sizeof(unsigned))) : 8;
  static constexpr int batch = on_gpu && sizeof(sum) <= 8 ? 8 : 2;

  struct table {
    slots<sum, most_keys> totals;
    unsigned counts[most_keys];
  };
  struct shared {
    table tables[warps];
  };

  From from;
  Keys keys;
  key_check<int> check;
  Fold fold;
  index length;
  int section_length;
  counted<sum>* block_sums;  ///< A row for each block.

  struct elements {
    slots<typename Keys::value_type, batch> keys;
    slots<typename From::value_type, batch> values;
  };

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const int count = check.count;
    table& own = s.tables[block.warp()];
    for (int key = block.lane(); key < count; key += warp_size) own.counts[key] = 0;
    const index begin = (block.number() * warps + block.warp()) * section_length;
    const index end = min_of(length, begin + section_length);
    constexpr int step = batch * warp_size;
    elements next = read(begin + block.lane());
    WEFT_ROLLED
    for (index first = begin; first < end; first += step) {
      const elements now = next;
      if (first + step < end) next = read(first + step + block.lane());
      take(block, own, now, first + block.lane(), end);
    }
    block.sync();

    for (int key = block.thread(); key < count; key += threads) {
      counted<sum> total{blank<sum>(), 0};
      for (const table& t : s.tables) {
        if (t.counts[key] > 0) total = counting_fold<Fold>{fold}.merge(total, {t.totals[key], t.counts[key]});
      }
      block_sums[block.number() * count + key] = total;
    }
  }

  WEFT_DEVICE WEFT_INLINE elements read(index first) const {
    elements result;
    WEFT_UNROLL
    for (int k = 0; k < batch; ++k) {
      const index at = min_of(first + k * warp_size, length - 1);
      result.keys[k] = keys(0, at);
      result.values[k] = from(at, 0);
    }
    return result;
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void take(Block& block, table& own, const elements& x, index first, index end) const {
    slots<int, batch> key;
    slots<unsigned, batch> peers;  // The lanes with the same key.
    WEFT_UNROLL
    for (int k = 0; k < batch; ++k) {
      const index at = first + k * warp_size;
      key[k] = check(x.keys[k], min_of(at, length - 1));
      const bool is_real = at < end && key[k] < check.count;
      const unsigned real = block.ballot(is_real);
      peers[k] = is_real ? real : 0;
    }
    WEFT_ROLLED
    for (int bit = 1; bit < check.count; bit *= 2) {
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) {
        const bool is_set = (key[k] & bit) != 0;
        peers[k] &= block.ballot(is_set) ^ (is_set ? 0U : ~0U);
      }
    }

    // Each lane folds in its earlier peers, going twice as far back along their chain each round.
    slots<sum, batch> totals;
    slots<int, batch> earlier;
    int farthest = -1;
    WEFT_UNROLL
    for (int k = 0; k < batch; ++k) {
      totals[k] = fold.close(fold.open(x.values[k]), 1, first + k * warp_size);
      earlier[k] = highest_bit(peers[k] & ((1U << block.lane()) - 1));
      farthest = max_of(farthest, earlier[k]);
    }
    WEFT_ROLLED
    while (block.ballot(farthest >= 0) != 0) {
      farthest = -1;
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) {
        const sum theirs = block.shuffle(totals[k], earlier[k]);
        const int beyond = block.shuffle(earlier[k], earlier[k]);
        if (earlier[k] < 0) continue;
        totals[k] = fold.merge(theirs, totals[k]);
        earlier[k] = beyond;
        farthest = max_of(farthest, beyond);
      }
    }

    WEFT_UNROLL
    for (int k = 0; k < batch; ++k) {
      block.sync_warp();
      if (peers[k] >> block.lane() != 1) continue;
      const unsigned before = own.counts[key[k]];
      own.totals[key[k]] = before == 0 ? totals[k] : fold.merge(own.totals[key[k]], totals[k]);
      own.counts[key[k]] = before + static_cast<unsigned>(count_ones(peers[k]));
    }
  }
};

}  // namespace weft::detail

// A stable merge sort of the lines in one block's shared memory. Each thread holds a run of neighbours in registers.
#pragma once

#include "weft/core/functors.hpp"
#include "weft/custom/load/staged_layout.hpp"
#include "weft/detail/device/orders.hpp"

namespace weft::detail {

/// Whether Less may be called on unset items, which saves a branch for each comparison.
template <class Less>
concept harmless_order = on_gpu && Less::on_numbers;

/// How many of the first `taken` items of the stable merge of two sorted ranges come from the first.
/// `second_first(i, j)` is whether item j of the second comes before item i of the first.
template <class Count, class SecondFirst>
WEFT_DEVICE WEFT_INLINE Count merge_path(Count taken, Count first_size, Count second_size,
                                         const SecondFirst& second_first) {
  Count low = max_of<Count>(0, taken - second_size);
  Count high = min_of(taken, first_size);
  WEFT_ROLLED
  while (low < high) {
    const Count middle = (low + high) >> 1;
    if (second_first(middle, taken - 1 - middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

template <class Count>
struct splits {
  Count before;
  Count after;
};

/// merge_path() at `taken` and one `step` later. Each split is sought between two coarser ones, so splits never cross,
/// even if the order contradicts itself, as a user's `<` does at a NaN. A merge between them then loses nothing.
template <class Count, class SecondFirst>
WEFT_DEVICE splits<Count> nested_splits(Count taken, Count step, Count first_size, Count second_size,
                                        const SecondFirst& second_first) {
  Count low = 0;
  Count high = first_size + second_size;
  splits<Count> at{0, first_size};
  Count half = step;
  while (2 * half < high) half *= 2;
  WEFT_ROLLED
  for (; half >= step; half /= 2) {
    if (low + half >= high) continue;
    const Count skipped = low - at.before;
    const Count split =
        at.before + merge_path(half, at.after - at.before, high - at.after - skipped,
                               [&](Count a, Count b) { return second_first(at.before + a, skipped + b); });
    if (taken >= low + half) {
      low += half;
      at.before = split;
    } else {
      high = low + half;
      at.after = split;
    }
  }
  return at;
}

template <class Item, int Threads, int Each>
class merge_tile {
 public:
  static constexpr int threads = Threads;
  static constexpr int each = Each;
  static constexpr int size = Threads * Each;
  static constexpr int bits = bits_for(size);
  static constexpr int each_bits = bits_for(Each);
  static_assert(Each >= 2 && Each <= 32 && Threads % Each == 0);

  /// An item that may be unset. It can be copied like that, but must not be compared.
  using box = slots<Item, 1>;
  using run = slots<box, Each>;

  /// One unused place after each run puts the threads' runs in different banks.
  WEFT_DEVICE static constexpr padding pad() { return {each_bits, 1}; }
  WEFT_DEVICE WEFT_INLINE box& operator[](int n) { return items_.data()[n + static_cast<unsigned>(n) / Each]; }
  WEFT_DEVICE WEFT_INLINE Item* data() { return reinterpret_cast<Item*>(items_.data()); }

  /// A thread's kth item when the threads take items in turn.
  WEFT_DEVICE WEFT_INLINE box& in_turn(int thread, int k) { return (&(*this)[thread])[k * (Threads + Threads / Each)]; }

  WEFT_DEVICE WEFT_INLINE void read(int first, run& mine) {
    const box* const from = &(*this)[first];
    WEFT_UNROLL
    for (int k = 0; k < Each; ++k) mine[k] = from[k];
  }

  WEFT_DEVICE WEFT_INLINE void write(int first, const run& mine) {
    box* const to = &(*this)[first];
    WEFT_UNROLL
    for (int k = 0; k < Each; ++k) to[k] = mine[k];
  }

  /// If `active`, sets `mine` to the items after the first `taken` of the merge of [begin, middle) and [middle, end).
  /// Every thread must call it, and the block has synced when it returns.
  template <class Block, class Less>
  WEFT_DEVICE WEFT_INLINE void merge(Block& block, bool active, int begin, int middle, int end, int taken,
                                     const Less& less, run& mine) {
    merge_tile& at = *this;
    const auto second_first = [&](int a, int b) { return less(at[middle + b][0], at[begin + a][0]); };
    const auto split_at = [&](int count) { return merge_path(count, middle - begin, end - middle, second_first); };
    bool meets_next = true;
    if (active) {
      const int split = split_at(taken);
      const int reached = take(begin + split, middle, middle + taken - split, end, less, mine);
      if constexpr (!Less::on_numbers)
        meets_next = taken + Each >= end - begin || reached == begin + split_at(taken + Each);
    }
    if constexpr (!Less::on_numbers) {
      if (!block.any(!meets_next)) return;
      if (active) {
        const auto [before, after] = nested_splits(taken, Each, middle - begin, end - middle, second_first);
        take(begin + before, begin + after, middle + taken - before, middle + min_of(taken + Each, end - begin) - after,
             less, mine);
      }
    }
    block.sync();
  }

  /// Sorts the first `length` items of each of the first `lines` lines, which start every 2^`line_bits` places.
  /// The block must sync before; it has done so again when this returns.
  template <class Block, class Less>
  WEFT_DEVICE WEFT_INLINE void sort(Block& block, int line_bits, int lines, int length, const Less& less) {
    const int first = block.thread() * Each;
    const int pitch = 1 << line_bits;
    const int line_start = first & -pitch;
    run mine;
    read(first, mine);
    const int line_end = first >> line_bits < lines ? line_start + length : 0;
    bool sorted = false;
    if constexpr (Less::on_numbers && std::is_arithmetic_v<Item> && sizeof(Item) >= 4) {
      sorted = pitch >= Each && try_network(mine, line_end - first);
    }
    if (!sorted) sort_run(mine, joined_neighbours(first, line_bits, lines, length), min_of(length, Each), less);
    write(first, mine);
    block.sync();

    WEFT_ROLLED
    for (int width = Each; width < length; width *= 2) {
      const int begin = first & -(2 * width);
      const bool merges = first < line_end && begin + width < line_end;
      merge(block, merges, begin, begin + width, min_of(begin + 2 * width, line_end), first - begin, less, mine);
      if (merges) write(first, mine);
      block.sync();
    }
  }

  /// Sorts the first `count` numbers with a bitonic network of minima and maxima, in a quarter of sort_run()'s
  /// instructions. That is not stable, so it declines if equal numbers could be told apart: at a NaN or a -0.
  WEFT_DEVICE WEFT_INLINE static bool try_network(run& mine, int count) {
    bool plain = true;
    WEFT_UNROLL
    for (int k = 0; k < Each; ++k) {
      mine[k][0] = k < count ? mine[k][0] : top<Item>();
      if constexpr (floating<Item>) plain &= !is_nan(mine[k][0]) && !is_negative_zero(mine[k][0]);
    }
    if (!plain) return false;
    WEFT_UNROLL
    for (int span = 2; span <= Each; span *= 2) {
      WEFT_UNROLL
      for (int distance = span / 2; distance > 0; distance /= 2) {
        WEFT_UNROLL
        for (int k = 0; k < Each; ++k) {
          const int partner = k ^ (distance == span / 2 ? span - 1 : distance);
          if (partner < k) continue;
          const Item lower = minimum{}(mine[k][0], mine[partner][0]);
          mine[partner][0] = maximum{}(mine[k][0], mine[partner][0]);
          mine[k][0] = lower;
        }
      }
    }
    return true;
  }

  /// Odd-even transposition, which is stable because it exchanges only neighbours. Bit k of `joined` is whether items k
  /// and k + 1 are both set and in one line.
  template <class Less>
  WEFT_DEVICE WEFT_INLINE static void sort_run(run& mine, unsigned joined, int rounds, const Less& less) {
    WEFT_ROLLED
    for (int round = 0; round < rounds; round += 2) {
      WEFT_UNROLL
      for (int parity = 0; parity < 2; ++parity) {
        WEFT_UNROLL
        for (int k = parity; k + 1 < Each; k += 2) {
          const box a = mine[k];
          const box b = mine[k + 1];
          const bool is_joined = (joined >> k & 1) != 0;
          const bool is_less = (harmless_order<Less> || is_joined) && less(b[0], a[0]);
          const bool exchange = is_joined && is_less;
          mine[k] = exchange ? b : a;
          mine[k + 1] = exchange ? a : b;
        }
      }
    }
  }

 private:
  /// Sets `mine` to the start of the merge of [i, i_end) and [j, j_end), and returns how far i got.
  template <class Less>
  WEFT_DEVICE WEFT_INLINE int take(int i, int i_end, int j, int j_end, const Less& less, run& mine) {
    merge_tile& at = *this;
    box left = at[i];
    box right = at[j];
    WEFT_UNROLL
    for (int k = 0; k < Each; ++k) {
      const bool compares = harmless_order<Less> || (i < i_end && j < j_end);
      const bool right_is_less = compares && less(right[0], left[0]);
      const bool take_right = j < j_end && (i >= i_end || right_is_less);
      mine[k] = take_right ? right : left;
      j += take_right ? 1 : 0;
      i += take_right ? 0 : 1;
      const box next = at[take_right ? j : i];
      right = take_right ? next : right;
      left = take_right ? left : next;
    }
    return i;
  }

  /// The `joined` of the run at `first`.
  WEFT_DEVICE WEFT_INLINE static unsigned joined_neighbours(int first, int line_bits, int lines, int length) {
    const int pitch = 1 << line_bits;
    const int pairs = max_of(0, min_of(length - (first & (pitch - 1)), Each) - 1);
    unsigned joined = 0;
    WEFT_ROLLED
    for (int k = 0; k < Each && (first + k) >> line_bits < lines; k += pitch) joined |= ((1U << pairs) - 1) << k;
    return joined;
  }

  // A merge looks up to a run past the end of its ranges.
  tile<box, 1, (Threads + 2) * (Each + 1)> items_;
};

}  // namespace weft::detail

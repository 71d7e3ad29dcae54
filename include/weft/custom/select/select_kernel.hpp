// The kernel behind copy_if and nonzero, which reads its mask once.
#pragma once

#include "weft/custom/lines/posted.hpp"
#include "weft/custom/lines/prefix_sums.hpp"
#include "weft/custom/load/prefetch.hpp"
#include "weft/detail/device/jobs.hpp"

namespace weft::detail {

/// A block lists the true positions of its tile, looks back for how many came before, and copies those items. Stored
/// items travel to shared memory meanwhile, so that nothing is read after the wait. Like CUB's, this look-back counts
/// on blocks starting in the order of their numbers.
template <class Mask, class Items>
struct select_kernel {
  using item = typename Items::value_type;
  static constexpr bool stages = is_strided<Items> && sizeof(item) <= 8 && 16 % sizeof(item) == 0;
  static constexpr int threads = on_gpu ? 512 : 64;
  static constexpr int tile_length = (on_gpu ? 16384 : 512) / (stages && sizeof(item) == 8 ? 2 : 1);
  static constexpr int packs = on_gpu ? 8 : 2;  ///< So a warp's count for each fits a byte, and all of those a word.
  static constexpr int pack =
      std::min({pack_size<Mask, bool>, memories_in<Mask> > 1 ? 2 : 4, tile_length / threads / packs});
  static constexpr int rounds = tile_length / (threads * packs * pack);
  static constexpr int warp_length = warp_size * pack * packs * rounds;
  static constexpr int resident_blocks = memories_in<Mask> > 2 ? 1 : 2;
  static constexpr int batch = sizeof(item) > 8 ? 1 : 8;

  struct shared {
    tile<item, 1, stages ? tile_length : 1> staged;
    slots<std::uint16_t, tile_length> chosen;
    slots<int, threads / warp_size> of_warps;
    slots<int, threads / warp_size> of_tiles;
  };

  select_job<Mask, Items> job;
  int tiles;
  index tiles_ahead;
  posted<int>* board;  ///< At first zeros. Each tile's count; then the count up to the end of each.

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const auto number = static_cast<int>(block.number());
    const int begin = number * tile_length;
    const int length = min_of(job.length - begin, tile_length);
    const bool is_staged = try_to_stage(block, s, begin, length);
    const int count = list_chosen(block, s, begin, length);
    if (block.thread() == 0) board[number].post(block, count);
    send_for(block, number + tiles_ahead);
    block.wait_for_copies();

    const int before = count_before(block, s, number);
    if (block.thread() == 0) {
      board[tiles + number].post(block, before + count);
      if (number == tiles - 1) *job.total = before + count;
    }
    const int wanted = min_of(count, job.room - before);
    if (is_staged) {
      write(block, s, before, wanted, [&](int n) { return s.staged.data()[n]; });
    } else {
      write(block, s, before, wanted, [&](int n) { return job.items(0, begin + n); });
    }
  }

 private:
  static constexpr int pack_step = warp_size * pack;

  /// Each thread waits for the count of one of the last tiles, and the last thread for that of all before those.
  /// Integers may be added in any order, so this needs none of the levels that a scan waits at.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE int count_before(Block& block, shared& s, int number) const {
    const int earlier = number - 1 - block.thread();
    const int own = earlier < 0 ? 0 : await_sum(block, board[earlier + (block.thread() == threads - 1 ? tiles : 0)]);
    return sum_warps(block, sum_through_lane(block, own), s.of_tiles).total;
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE bool try_to_stage([[maybe_unused]] Block& block, [[maybe_unused]] shared& s,
                                            [[maybe_unused]] int begin, [[maybe_unused]] int length) const {
    if constexpr (stages) {
      const item* const first = &job.items(0, begin);
      if (length < tile_length || job.items.col_stride != 1 || reinterpret_cast<std::uintptr_t>(first) % 16 != 0)
        return false;
      WEFT_UNROLL
      for (int n = 0; n < tile_length; n += threads * per_16_bytes<item>) {
        const int own = n + block.thread() * per_16_bytes<item>;
        block.copy_async_wide(s.staged.data() + own, first + own);
      }
    }
    return stages;
  }

  /// Writes `count` items from place `before` on. `read(n)` gives the item at position n of the tile.
  template <class Block, class Read>
  WEFT_DEVICE WEFT_INLINE void write(Block& block, const shared& s, int before, int count, const Read& read) const {
    WEFT_ROLLED
    for (int first = block.thread(); first < count; first += threads * batch) {
      slots<item, batch> items;
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) items[k] = read(s.chosen[min_of(first + k * threads, count - 1)]);
      item* const to = job.to + (before + first);
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (first + k * threads < count) to[k * threads] = items[k];
      }
    }
  }

  /// A bit for each element of this thread's packs from `first` on, of which the tile has `left`.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE std::uint32_t read_bits(Block& block, int first, int left) const {
    std::uint32_t bits = 0;
    if (left >= (packs - 1) * pack_step + pack) {
      const fetched<Mask, patch<pack, packs>> values(block, job.from, {0, first, 0, pack_step, packs});
      WEFT_UNROLL
      for (int n = 0; n < pack * packs; ++n) bits |= values.at(job.from, n / pack, n % pack) ? 1U << n : 0;
    } else {
      WEFT_ROLLED
      for (int n = 0; n < pack * packs; ++n) {
        const int offset = n / pack * pack_step + n % pack;
        if (offset < left && job.from(0, first + offset)) bits |= 1U << n;
      }
    }
    return bits;
  }

  /// Fills `s.chosen`, and returns how many that holds.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE int list_chosen(Block& block, shared& s, int begin, int length) const {
    const auto first_of = [&](int round) {
      return block.warp() * warp_length + round * packs * pack_step + block.lane() * pack;
    };
    const auto byte = [](std::uint64_t word, int p) { return static_cast<int>(word >> 8 * p & 0xff); };
    std::uint32_t bits[rounds];
    int own = 0;
    WEFT_UNROLL
    for (int round = 0; round < rounds; ++round) {
      bits[round] = read_bits(block, begin + first_of(round), length - first_of(round));
      own += count_ones(bits[round]);
    }
    const warp_sums<int> sums = sum_warps(block, sum_through_lane(block, own), s.of_warps);

    int next = sums.before;
    WEFT_UNROLL
    for (int round = 0; round < rounds; ++round) {
      std::uint64_t counts = 0;
      WEFT_UNROLL
      for (int p = 0; p < packs; ++p) {
        counts |= static_cast<std::uint64_t>(count_ones(bits[round] & ((1U << pack) - 1) << p * pack)) << 8 * p;
      }
      const std::uint64_t through = sum_through_lane(block, counts);
      const std::uint64_t totals = block.shuffle(through, warp_size - 1);
      WEFT_UNROLL
      for (int p = 0; p < packs; ++p) {
        int slot = next + byte(through - counts, p);
        WEFT_UNROLL
        for (int j = 0; j < pack; ++j) {
          if ((bits[round] >> (p * pack + j) & 1) != 0)
            s.chosen[slot++] = static_cast<std::uint16_t>(first_of(round) + p * pack_step + j);
        }
        next += byte(totals, p);
      }
    }
    return sums.total;
  }

  /// A block that waits reads nothing, so before it does, it brings a later tile into the cache.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void send_for(Block& block, index later) const {
    constexpr int apart = max_of<int>(1, 128 / widest_element<Mask>);
    WEFT_UNROLL
    for (int offset = 0; offset < tile_length; offset += threads * apart) {
      const int within = offset + block.thread() * apart;
      if (within < tile_length && later * tile_length + within < job.length)
        prefetch(block, job.from, 0, later * tile_length + within);
    }
  }
};

}  // namespace weft::detail

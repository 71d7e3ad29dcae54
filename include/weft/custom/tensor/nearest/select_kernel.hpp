// Selects the best points of a few long lines of ranks, and reads few of those ranks.
//
// A line is cut into chunks, and the least rank of each is known. The line's best k all lie in the k chunks whose own
// least come first. So a block selects twice: among the chunks, and then among the points of those that it chose.
#pragma once

#include "weft/block/tile.hpp"
#include "weft/custom/tensor/nearest/lists.hpp"

namespace weft::detail::tensor {

/// The ranks of `count` points for each query, and the least of each chunk of them.
struct chunked_ranks {
  static constexpr int chunk = on_gpu ? 128 : warp_size;
  static constexpr int most_chunks = on_gpu ? 1 << 14 : 1 << 12;

  std::uint32_t* ranks;
  std::uint32_t* least;
  int count;

  WEFT_HOST_DEVICE int chunks() const { return (count + chunk - 1) / chunk; }
};

/// A block takes a query.
struct key_selecting {
  static constexpr int threads = on_gpu ? 1024 : 16;
  static constexpr int resident_blocks = 1;
  static constexpr int chunk = chunked_ranks::chunk;
  static constexpr int most_keys = max_of(+chunked_ranks::most_chunks, int{most_neighbours} * chunk);
  static constexpr int sets_for_each = 2;  ///< See find_cutoff().
  static_assert(!on_gpu || threads >= sets_for_each * most_neighbours);

  chunked_ranks from;
  unsigned first_point;
  int keep;
  std::uint64_t* kept;  ///< For each query, the `keep` best of the points before these. They are brought up to date.
  bool is_last;         ///< If so, they go to `to` instead.
  neighbour_order order;
  neighbour_outputs to;
  index first_query;

  struct shared {
    tile<std::uint64_t, 1, most_keys / (on_gpu ? sets_for_each : 1) + most_neighbours> candidates;
    tile<std::uint64_t, 1, most_neighbours> best;
    std::uint64_t cutoff;
    unsigned passed;
  };

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const index query = block.number();
    const int chunks = from.chunks();
    key_line line{from.least + query * chunks, chunks, chunks};
    // One copy of the code serves both, since fetching it takes about as long as running it.
    WEFT_ROLLED
    for (int round = 0; round < 2; ++round) {
      select(block, s, line);
      line = {from.ranks + query * from.count,
              from.count,
              min_of(keep, chunks) * chunk,
              first_point,
              true,
              first_point > 0 ? kept + query * keep : nullptr};
    }
    for (int place = block.thread(); place < keep; place += threads) {
      if (is_last) {
        to.write(order, first_query + query, place, s.best(0, place));
      } else {
        kept[query * keep + place] = s.best(0, place);
      }
    }
  }

 private:
  /// The keys that one round selects from.
  struct key_line {
    const std::uint32_t* ranks;
    int count;
    int offered;
    unsigned first = 0;                      ///< The number of the first rank.
    bool in_best_chunks = false;             ///< Whether those offered are the chunks that `best` names, or all.
    const std::uint64_t* further = nullptr;  ///< `keep` more keys.
  };

  /// Calls `use(key)` for this thread's share, and perhaps for `no_key`.
  template <class Block, class Use>
  WEFT_DEVICE WEFT_INLINE void for_each_key(Block& block, const shared& s, const key_line& line, const Use& use) const {
    constexpr int together = 4;
    WEFT_ROLLED
    for (int first = 0; first < line.offered; first += together * threads) {
      std::uint64_t keys[together];
      WEFT_UNROLL
      for (int n = 0; n < together; ++n) {
        // The turn keeps the best keys of a periodic line from all falling to a few sets.
        const int step = first / threads + n;
        int at = step * threads + (block.thread() + 17 * step) % threads;
        const bool is_offered = at < line.offered;
        if (line.in_best_chunks && is_offered) at = static_cast<int>(s.best(0, at / chunk)) * chunk + at % chunk;
        keys[n] = is_offered && at < line.count ? key_of(line.ranks[at], line.first + at) : no_key;
      }
      WEFT_UNROLL
      for (const std::uint64_t key : keys) use(key);
    }
    WEFT_ROLLED
    for (int n = block.thread(); line.further != nullptr && n < keep; n += threads) use(line.further[n]);
  }

  /// Leaves the first `keep` keys in `best`, in order. Few pass the cutoff, and each finds its place by counting.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void select(Block& block, shared& s, const key_line& line) const {
    std::uint64_t least = no_key;
    for_each_key(block, s, line, [&](std::uint64_t key) { least = min_of(least, key); });
    const std::uint64_t cutoff = find_cutoff(block, s, least);
    if (least <= cutoff) {
      for_each_key(block, s, line, [&](std::uint64_t key) {
        if (key <= cutoff) s.candidates(0, static_cast<int>(block.atomic_increment(&s.passed))) = key;
      });
    }
    block.sync();
    const auto passed = static_cast<int>(s.passed);
    WEFT_ROLLED
    for (int n = block.thread(); n < max_of(passed, keep); n += threads) {
      const std::uint64_t key = n < passed ? s.candidates(0, n) : no_key;
      const int place = n < passed ? place_of(s, key, passed) : n;
      if (place < keep) s.best(0, place) = key;
    }
    block.sync();
  }

  /// If `keep` sets of threads have a key at or below some cutoff, so have the first `keep` keys. Two sets for each
  /// give nearly as low a cutoff as single threads would, in less time, and only the keys of `keep` sets can pass it.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE std::uint64_t find_cutoff(Block& block, shared& s, std::uint64_t least) const {
    s.candidates(0, block.thread()) = least;
    if (block.thread() == 0) {
      s.cutoff = no_key - 1;
      s.passed = 0;
    }
    block.sync();
    int sets = threads;
    while (sets >= 2 * sets_for_each * keep && sets > warp_size) sets /= 2;
    if (block.thread() < sets) {
      for (int n = block.thread() + sets; n < threads; n += sets) least = min_of(least, s.candidates(0, n));
      s.candidates(0, block.thread()) = least;
    }
    block.sync();
    if (block.thread() < sets && least != no_key && place_of(s, least, sets) == keep - 1) s.cutoff = least;
    block.sync();
    return s.cutoff;
  }

  WEFT_DEVICE WEFT_INLINE static int place_of(const shared& s, std::uint64_t key, int among) {
    int place = 0;
    for (int n = 0; n < among; ++n) place += s.candidates(0, n) < key ? 1 : 0;
    return place;
  }
};

}  // namespace weft::detail::tensor

// Ranks the shortlisted points by direct differences.
//
// A thread takes one query and a stretch of the tiles, and keeps a list of the nearest points that it has met. A second
// kernel merges each query's lists.
#pragma once

#include "weft/custom/tensor/nearest/shortlist.hpp"

namespace weft::detail::tensor {

inline constexpr int rerank_threads = on_gpu ? 128 : 8;

/// A distance and a point, as one number that orders them as the result must.
struct neighbour_keys {
  bool nan_first;

  WEFT_DEVICE std::uint64_t key(float distance, unsigned point) const {
    const std::uint32_t nan = nan_first ? 0 : 0x7fffffff;
    return std::uint64_t{is_nan(distance) ? nan : same_bits<std::uint32_t>(distance) + 1} << 32 | point;
  }

  /// Undoes key(). Both of its codes for NaN come out as the bits of a NaN, so neither needs a test.
  WEFT_DEVICE static float distance(std::uint64_t key) {
    return same_bits<float>((static_cast<std::uint32_t>(key >> 32) - 1) & 0x7fffffff);
  }
  WEFT_DEVICE static index point(std::uint64_t key) { return static_cast<std::uint32_t>(key); }
};

/// Sorted lists of up to `keep` keys. List `stretch * queries + query` belongs to the thread of that number.
struct neighbour_lists {
  std::uint64_t* keys;
  int* lengths;
  int queries;
  int stretches;
  int keep;

  WEFT_HOST_DEVICE int count() const { return queries * stretches; }
  WEFT_DEVICE std::uint64_t& at(int list, int rank) const { return keys[index{rank} * count() + list]; }
};

/// One of those lists, while its thread adds to it.
class open_list {
 public:
  WEFT_DEVICE open_list(const neighbour_lists& all, int list, bool is_new)
      : all_(all), list_(list), length_(is_new ? 0 : all.lengths[list]) {
    note_last();
  }

  WEFT_DEVICE WEFT_INLINE void offer(std::uint64_t key) {
    if (key >= to_beat_) return;
    length_ = min_of(length_ + 1, all_.keep);
    int rank = length_ - 1;
    WEFT_ROLLED
    for (; rank > 0 && all_.at(list_, rank - 1) > key; --rank) all_.at(list_, rank) = all_.at(list_, rank - 1);
    all_.at(list_, rank) = key;
    note_last();
  }

  WEFT_DEVICE void close() const { all_.lengths[list_] = length_; }

 private:
  WEFT_DEVICE void note_last() {
    if (length_ == all_.keep) to_beat_ = all_.at(list_, length_ - 1);
  }

  const neighbour_lists& all_;
  int list_;
  int length_;
  std::uint64_t to_beat_ = largest<std::uint64_t>;
};

/// The marks that the second pass left for a panel of points.
struct marked_points {
  const std::uint64_t* marks;
  index pitch;
  int tiles;
  int count;  ///< Of points. Lines past them may be marked too.
};

/// Goes through one query's marks in a stretch of the tiles.
class mark_reader {
 public:
  WEFT_DEVICE mark_reader(const marked_points& all, int query, int stretch, int stretches)
      : all_(all),
        query_(query),
        tile_(stretch * all.tiles / stretches - tiles_at_once),
        end_tile_((stretch + 1) * all.tiles / stretches) {}

  /// The next point, or -1 from the end on.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE int next(Block& block) {
    for (;;) {
      if (bits_ == 0) {
        while (words_ == 0) {
          if (tile_ + tiles_at_once >= end_tile_) return -1;
          tile_ += tiles_at_once;
          find_words(block);
        }
        word_ = take_highest(words_);
        bits_ = words_of(tile_ + word_ / words_in_tile)[word_ % words_in_tile];
      }
      const int col = marked_column(word_ % words_in_tile, take_highest(bits_));
      const int point = point_in((tile_ + word_ / words_in_tile) * cluster_tile + col, all_.tiles);
      if (point < all_.count) return point;
    }
  }

 private:
  static constexpr int tiles_at_once = 64 / words_in_tile;

  WEFT_DEVICE WEFT_INLINE static int take_highest(std::uint64_t& bits) {
    const int bit = static_cast<int>(bit_length(bits)) - 1;
    bits ^= std::uint64_t{1} << bit;
    return bit;
  }

  WEFT_DEVICE WEFT_INLINE const std::uint64_t* words_of(int tile) const {
    return all_.marks + (tile * all_.pitch + query_) * words_in_tile;
  }

  /// Most words are 0, so many are loaded together and only the others are gone through.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void find_words(Block& block) {
    constexpr int together = 4;
    WEFT_ROLLED
    for (int first = 0; first < min_of(end_tile_ - tile_, +tiles_at_once); first += together) {
      unsigned found = 0;
      WEFT_UNROLL
      for (int word = 0; word < together * words_in_tile; word += 2) {
        const int tile = tile_ + first + word / words_in_tile;
        std::uint64_t two[2] = {};
        if (tile < end_tile_) block.load_wide(two, words_of(tile) + word % words_in_tile);
        found |= ((two[0] != 0 ? 1U : 0U) | (two[1] != 0 ? 2U : 0U)) << word;
      }
      words_ |= std::uint64_t{found} << first * words_in_tile;
    }
  }

  const marked_points& all_;
  int query_;
  int tile_;  ///< The first of the tiles that `words_` covers.
  int end_tile_;
  std::uint64_t words_ = 0;  ///< Which of their words have marks and are still to be read.
  int word_ = 0;
  std::uint64_t bits_ = 0;  ///< What is left of that word.
};

struct reranking {
  /// A long shortlist is taken this many points at a time, which share the loads of the query. Threads with the same
  /// shortlist load the same points together, so a useless one costs only a few times what a tiled kernel would.
  static constexpr int batch = 6;
  static constexpr int resident_blocks = 6;

  strided<const float> queries;
  strided<const float> points;
  int dimensions;
  int wide_dimensions;  ///< How many can be read 16 bytes at a time.
  unsigned first_point;
  bool needs_distances;  ///< Otherwise a query has one list, and a point alone on it has won.
  marked_points marked;
  neighbour_keys keys;
  neighbour_lists lists;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    if (block.col() >= lists.count()) return;
    const auto list = static_cast<int>(block.col());
    const int query = list % lists.queries;
    open_list nearest(lists, list, first_point == 0);
    mark_reader reader(marked, query, list / lists.queries, lists.stretches);
    for (bool more = true, first = true; more; first = false) {
      int chosen[batch];
      WEFT_UNROLL
      for (int& point : chosen) point = reader.next(block);
      more = chosen[batch - 1] >= 0;
      if (first && !needs_distances && chosen[1] < 0) {
        nearest.offer(keys.key(0, static_cast<unsigned>(chosen[0])));
      } else if (chosen[2] >= 0) {
        offer<batch>(block, query, chosen, nearest);
      } else if (chosen[0] >= 0) {
        offer<2>(block, query, chosen, nearest);
      }
    }
    nearest.close();
  }

  /// Offers those of the first N that are points. The first is one, and stands in for those that are not.
  template <int N, class Block>
  WEFT_DEVICE WEFT_INLINE void offer(Block& block, int query, const int* chosen, open_list& nearest) const {
    const float* rows[N];
    float sums[N] = {};
    WEFT_UNROLL
    for (int n = 0; n < N; ++n) rows[n] = &points(chosen[n] >= 0 ? chosen[n] : chosen[0], 0);
    const float* const mine = &queries(query, 0);
    constexpr int long_run = N == 2 ? 16 : 8;
    const int in_long_runs = wide_dimensions / long_run * long_run;
    add_terms<long_run>(block, mine, rows, sums, 0, in_long_runs);
    add_terms<1>(block, mine, rows, sums, in_long_runs, dimensions);
    WEFT_UNROLL
    for (int n = 0; n < N; ++n) {
      if (chosen[n] >= 0) nearest.offer(keys.key(sums[n], first_point + static_cast<unsigned>(chosen[n])));
    }
  }

  template <int Run, int N, class Block>
  WEFT_DEVICE WEFT_INLINE void add_terms(Block& block, const float* mine, const float* const (&rows)[N],
                                         float (&sums)[N], int first, int end) const {
    const auto read = [&](float* to, const float* row, index stride, int at) {
      if constexpr (Run == 1) {
        *to = row[at * stride];
      } else {
        WEFT_UNROLL
        for (int t = 0; t < Run; t += 4) block.load_wide(to + t, row + at + t);
      }
    };
    WEFT_ROLLED
    for (int at = first; at < end; at += Run) {
      float x[Run];
      read(x, mine, queries.col_stride, at);
      WEFT_UNROLL
      for (int n = 0; n < N; ++n) {
        float y[Run];
        read(y, rows[n], points.col_stride, at);
        WEFT_UNROLL
        for (int t = 0; t < Run; ++t) sums[n] = fmaf(x[t] - y[t], x[t] - y[t], sums[n]);
      }
    }
  }
};

/// Each thread finds where its own list's keys rank among all of its query's, and writes those that are kept.
struct list_merging {
  neighbour_lists lists;
  strided<float> values;
  strided<index> positions;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    if (block.col() >= lists.count()) return;
    const auto mine = static_cast<int>(block.col());
    const int query = mine % lists.queries;
    const int length = lists.lengths[mine];
    for (int place = 0; place < length; ++place) {
      const std::uint64_t key = lists.at(mine, place);
      int rank = place;
      for (int other = query; other < lists.count() && rank < lists.keep; other += lists.queries) {
        const int theirs = other == mine ? 0 : lists.lengths[other];
        for (int n = 0; n < theirs && lists.at(other, n) < key; ++n) ++rank;
      }
      if (rank >= lists.keep) return;
      if (values.data != nullptr) values(query, rank) = neighbour_keys::distance(key);
      if (positions.data != nullptr) positions(query, rank) = neighbour_keys::point(key);
    }
  }
};

}  // namespace weft::detail::tensor

// Readers: what one thread does with a piece of a line whose elements arrive in order and are never stored.
//
// A reader has a `state`, which is default-constructed for each piece. `take(state, at, position, batch)` gives it the
// next elements, and `finish(state, at)` ends the piece.
#pragma once

#include <cstdint>

#include "weft/core/sort_parts.hpp"
#include "weft/core/statistics.hpp"

namespace weft::detail {

struct line_piece {
  index line;
  index piece;
};

template <class Fold>
inline constexpr bool finds_extreme = false;
template <class T>
inline constexpr bool finds_extreme<extreme_fold<T>> = true;

/// Folds each piece, into `piece_sums` or if that is null into the sink.
template <class Fold, class Sink>
struct fold_reader {
  using sum = typename Fold::sum;
  // Sums that may round move up a level after every 32 merges, so that a long line's error stays that of a short one.
  static constexpr int levels = std::integral<sum> || finds_extreme<Fold> || sizeof(sum) > 32 ? 1 : 3;
  static constexpr int level_bits = on_gpu ? 5 : 1;

  struct state {
    maybe<sum> totals[levels];
    unsigned batches = 0;
  };

  Fold fold;
  Sink sink;
  strided<sum> piece_sums;

  template <class T, int N>
  WEFT_DEVICE WEFT_INLINE void take(state& s, line_piece /*at*/, index position, const slots<T, N>& batch) const {
    auto run = fold.open(batch[0]);
    if constexpr (N > 1 && requires { fold.template add_all<N - 1>(run, batch.values); }) {
      fold.template add_all<N - 1>(run, batch.values + 1);
    } else {
      WEFT_UNROLL
      for (int k = 1; k < N; ++k) fold.add(run, batch[k], k);
    }
    append(fold, s.totals[0], fold.close(run, N, position));
    ++s.batches;
    WEFT_UNROLL
    for (int level = 1; level < levels; ++level) {
      if (s.batches % (1U << level * level_bits) != 0) break;
      promote(s, level);
    }
  }

  WEFT_DEVICE WEFT_INLINE void finish(state& s, line_piece at) const {
    WEFT_UNROLL
    for (int level = 1; level < levels; ++level) {
      if (s.totals[level - 1].has_value()) promote(s, level);
    }
    if (piece_sums.data != nullptr) {
      piece_sums(at.line, at.piece) = *s.totals[levels - 1];
    } else {
      sink(at.line, *s.totals[levels - 1]);
    }
  }

  WEFT_DEVICE WEFT_INLINE void promote(state& s, int level) const {
    append(fold, s.totals[level], *s.totals[level - 1]);
    s.totals[level - 1] = {};
  }
};

/// Whether a rank_reader suits a job. To keep more, insertion takes longer than sorting.
template <class From, class Less>
bool keeps_few(const rank_job<From, Less>& job) {
  return job.values.data != nullptr && job.keep <= 64;
}

/// Keeps the first `keep` elements of each piece in order, by insertion. A line's pieces lie side by side in the
/// outputs.
template <class T, class Less>
struct rank_reader {
  struct state {
    maybe<T> last;  ///< The last element kept, once there are `keep`.
    int held = 0;
  };

  ordering<Less> order;
  strided<T> values;
  strided<index> positions;
  int keep;

  template <int N>
  WEFT_DEVICE WEFT_INLINE void take(state& s, line_piece at, index position, const slots<T, N>& batch) const {
    if (s.last.has_value()) {
      bool wanted = false;
      WEFT_UNROLL
      for (int k = 0; k < N; ++k) wanted |= precedes(order, batch[k], *s.last);
      if (!wanted) return;
    }
    slots<T, N> indexed;  // A copy, so that only this rare path takes the batch out of registers.
    WEFT_UNROLL
    for (int k = 0; k < N; ++k) indexed[k] = batch[k];
    WEFT_ROLLED
    for (int k = 0; k < N; ++k) {
      // Each lane finds its next element before any inserts, so that a warp's insertions run together.
      while (k < N && s.last.has_value() && !precedes(order, indexed[k], *s.last)) ++k;
      if (k < N) insert(s, at, position + k, indexed[k]);
    }
  }

  WEFT_DEVICE void finish(state& /*s*/, line_piece /*at*/) const {}

  WEFT_DEVICE WEFT_INLINE void insert(state& s, line_piece at, index position, const T& x) const {
    const index first = at.piece * keep;
    s.held = min_of(s.held + 1, keep);
    index place = first + s.held - 1;
    WEFT_ROLLED
    for (; place > first && precedes(order, x, values(at.line, place - 1)); --place) {
      values(at.line, place) = values(at.line, place - 1);
      positions(at.line, place) = positions(at.line, place - 1);
    }
    values(at.line, place) = x;
    positions(at.line, place) = position;
    if (s.held == keep) s.last = values(at.line, first + keep - 1);
  }
};

}  // namespace weft::detail

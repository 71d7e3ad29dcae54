// Readers: what one thread does with a section of a line whose elements arrive in order and are never stored.
//
// `start(memory, seat)` gives a reader's `state` for a new section, where `memory<Lines>` is shared by that many lines.
// `take(state, position, batch)` gives it the next elements, and `finish(state, line, section)` ends the section.
#pragma once

#include "weft/block/tile.hpp"
#include "weft/detail/device/folds/extremes.hpp"
#include "weft/detail/device/orders.hpp"

namespace weft::detail {

template <class Fold>
inline constexpr bool finds_extreme = false;
template <class T>
inline constexpr bool finds_extreme<extreme_fold<T>> = true;

/// Folds each section, into `section_sums` or if that is null into the sink.
template <class Fold, class Sink>
struct fold_reader {
  using sum = typename Fold::sum;
  static constexpr bool is_one_level = std::integral<sum> || finds_extreme<Fold> || sizeof(sum) > 32;
  using state = cascade<sum, is_one_level ? 1 : 3, on_gpu ? 5 : 1>;

  template <int Lines>
  struct memory {};
  Fold fold;
  Sink sink;
  strided<sum> section_sums;

  template <class Memory>
  WEFT_DEVICE static state start(Memory& /*memory*/, int /*seat*/) {
    return {};
  }

  template <class T, int N>
  WEFT_DEVICE WEFT_INLINE void take(state& s, index position, const slots<T, N>& batch) const {
    auto run = fold.open(batch[0]);
    if constexpr (N > 1 && requires { fold.template add_all<N - 1>(run, batch.values, 1); }) {
      fold.template add_all<N - 1>(run, batch.values + 1, 1);
    } else {
      WEFT_UNROLL
      for (int k = 1; k < N; ++k) fold.add(run, batch[k], k);
    }
    s.add(fold, fold.close(run, N, position));
  }

  WEFT_DEVICE WEFT_INLINE void finish(state& s, index line, index section) const {
    if (section_sums.data != nullptr) {
      section_sums(line, section) = s.finish(fold);
    } else {
      sink(line, s.finish(fold));
    }
  }
};

/// Keeps the first `keep` elements of each section in order, by insertion. A line's sections lie side by side in the
/// outputs.
template <class T, class Less>
struct rank_reader {
  struct alignas(sizeof(T) == 4 ? 8 : max_of(alignof(T), alignof(unsigned))) entry {
    T value;
    unsigned position;
  };
  /// To keep more, insertion takes longer than sorting, and fewer blocks fit on a multiprocessor.
  static constexpr int most_kept = max_of(1, static_cast<int>(256 / sizeof(entry)));

  template <int Lines>
  using memory = tile<entry, most_kept, Lines>;
  struct state {
    entry* list;
    int pitch;
    int held;
  };

  ordering<Less> order;
  strided<T> values;
  strided<index> positions;
  int keep;

  template <class Memory>
  WEFT_DEVICE static state start(Memory& lists, int seat) {
    return {&lists(0, seat), Memory::pitch, 0};
  }

  template <int N>
  WEFT_DEVICE WEFT_INLINE void take(state& s, index position, const slots<T, N>& batch) const {
    unsigned wanted = (1U << N) - 1;
    if (s.held == keep) {
      const T last = s.list[(keep - 1) * s.pitch].value;
      wanted = order.reversed ? before(last, batch, {order.less, true}) : before(last, batch, {order.less, false});
      if (wanted == 0) return;
    }
    slots<T, N> indexed;  // A copy, so that only this rare path takes the batch out of registers.
    WEFT_UNROLL
    for (int k = 0; k < N; ++k) indexed[k] = batch[k];
    // Each lane goes straight to its next element, so that a warp's insertions run together.
    WEFT_ROLLED
    for (; wanted != 0; wanted &= wanted - 1) {
      const int k = lowest_bit(wanted);
      insert(s, {indexed[k], static_cast<unsigned>(position + k)});
    }
  }

  WEFT_DEVICE void finish(const state& s, index line, index section) const {
    WEFT_ROLLED
    for (int rank = 0; rank < keep; ++rank) {
      values(line, section * keep + rank) = s.list[rank * s.pitch].value;
      positions(line, section * keep + rank) = s.list[rank * s.pitch].position;
    }
  }

  /// A bit for each element that precedes `last`.
  template <int N>
  WEFT_DEVICE WEFT_INLINE static unsigned before(const T& last, const slots<T, N>& batch, const ordering<Less>& by) {
    unsigned bits = 0;
    WEFT_UNROLL
    for (int k = 0; k < N; ++k) {
      if (precedes(by, batch[k], last)) bits |= 1U << k;
    }
    return bits;
  }

  WEFT_DEVICE WEFT_INLINE static int lowest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
    return __ffs(static_cast<int>(bits)) - 1;
#else
    return std::countr_zero(bits);
#endif
  }

  WEFT_DEVICE WEFT_INLINE void insert(state& s, const entry& next) const {
    if (s.held == keep && !precedes(order, next.value, s.list[(keep - 1) * s.pitch].value)) return;
    s.held = min_of(s.held + 1, keep);
    int place = (s.held - 1) * s.pitch;
    WEFT_ROLLED
    for (; place > 0; place -= s.pitch) {
      const entry above = s.list[place - s.pitch];
      if (!precedes(order, next.value, above.value)) break;
      s.list[place] = above;
    }
    s.list[place] = next;
  }
};

/// Whether a rank_reader suits a job.
template <class From, class Less>
bool keeps_few(const rank_job<From, Less>& job) {
  return job.values.data != nullptr && job.keep <= rank_reader<typename From::value_type, Less>::most_kept &&
         job.shape.cols <= largest<unsigned>;
}

}  // namespace weft::detail

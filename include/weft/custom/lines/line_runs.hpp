// What the threads of a line_plan do with a staged tile: go through their own runs, and merge across a line's runs.
#pragma once

#include "weft/block/context.hpp"
#include "weft/custom/lines/line_plan.hpp"
#include "weft/detail/device/maybe.hpp"
#include "weft/detail/device/packed.hpp"

namespace weft::detail {

/// One thread's run of a staged line. It is gone through in batches, which along memory take 16 bytes at a time.
template <class T>
class staged_run {
 public:
  /// The run at `place`, in a tile of `length` positions. It is empty if it lies past them.
  WEFT_DEVICE staged_run(const line_plan& plan, T* staged, seat place, int length)
      : staged_(staged),
        start_(kept(plan.start_of(place))),
        size_(kept(min_of(length - (place.run << plan.run_bits), 1 << plan.run_bits))),
        step_(kept(plan.across ? 1 << plan.line_bits : 1)) {}

  WEFT_DEVICE bool empty() const { return size_ <= 0; }
  WEFT_DEVICE int size() const { return size_; }
  WEFT_DEVICE WEFT_INLINE const T& operator[](int k) const { return element(k); }

  /// Calls `f(line)` with this as the run of each of the thread's lines in turn.
  template <class Block, class F>
  WEFT_DEVICE WEFT_INLINE void for_each_line(Block& /*block*/, const line_plan& plan, int first, int end, const F& f) {
    WEFT_ROLLED
    for (int line = first; line < end; line += Block::threads, start_ = plan.start_of({line, 0})) f(line);
  }

  /// The fold of a run that starts at `position` of its line. It is quickest if the size is a multiple of Batch.
  template <int Batch, class Block, class Fold>
  WEFT_DEVICE WEFT_INLINE auto fold(Block& block, const Fold& f, index position = 0) const {
    if constexpr (requires { f.for_batches(); }) {
      return fold<Batch>(block, f.for_batches(), position);
    } else if constexpr (sizeof(T) <= 2) {
      // Small elements leave few instructions for each, so their usual layouts have loops of their own.
      using pack = packed<T, min_of(Batch, per_16_bytes<T>)>;
      constexpr int usual_step = min_of<int>(usual_across.bytes / sizeof(T), Block::threads);
      if (step_ == 1) return fold_batches<pack>(f, position, [&](int k, pack& x) { x.load(block, &along(k)); });
      if (Batch > 4 && step_ == usual_step) {
        return fold_batches<slots<T, Batch>>(f, position,
                                             [&](int k, slots<T, Batch>& x) { read_across(k, usual_step, x); });
      }
      return fold_batches<slots<T, Batch>>(f, position, [&](int k, slots<T, Batch>& x) { read_across(k, step_, x); });
    } else {
      return fold_batches<slots<T, Batch>>(f, position, [&](int k, slots<T, Batch>& x) { read(block, k, x); });
    }
  }

  /// Calls `change(element)` on each element in order.
  template <class Block, class Change>
  WEFT_DEVICE WEFT_INLINE void update(Block& block, const Change& change) const {
    int k = 0;
    if constexpr (sizeof(T) <= 4) update_batches<8>(block, k, change);
    if constexpr (sizeof(T) <= 32) update_batches<4>(block, k, change);
    WEFT_ROLLED
    for (; k < size_; ++k) change(element(k));
  }

 private:
  static constexpr bool swizzles = per_16_bytes<T> > 1;

  WEFT_DEVICE WEFT_INLINE T& along(int k) const { return staged_[start_ ^ k]; }
  WEFT_DEVICE WEFT_INLINE T& across(int k, int step) const { return staged_[start_ + k * step]; }
  WEFT_DEVICE WEFT_INLINE T& element(int k) const { return swizzles && step_ == 1 ? along(k) : across(k, step_); }

  template <class Values, class Fold, class Read>
  WEFT_DEVICE WEFT_INLINE typename Fold::sum fold_batches(const Fold& f, index position, const Read& read_batch) const {
    constexpr int batch = sizeof(Values) / sizeof(T);
    int k = size_ >= batch ? batch : 1;
    const auto first_batch = [&] {
      Values x;
      read_batch(0, x);
      auto opened = f.open(x[0]);
      add<1, batch>(f, opened, x, 0);
      return opened;
    };
    auto state = k == batch ? first_batch() : f.open(element(0));
    WEFT_ROLLED
    for (; k + batch <= size_; k += batch) {
      Values x;
      read_batch(k, x);
      add<0, batch>(f, state, x, k);
    }
    WEFT_ROLLED
    for (; k < size_; ++k) f.add(state, element(k), k);
    return f.close(state, size_, position);
  }

  template <int N>
  WEFT_DEVICE WEFT_INLINE void read_across(int k, int step, slots<T, N>& x) const {
    WEFT_UNROLL
    for (int j = 0; j < N; ++j) x[j] = across(k + j, step);
  }

  template <int N, class Block>
  WEFT_DEVICE WEFT_INLINE void read(Block& block, int k, slots<T, N>& x) const {
    constexpr int pack = min_of(N, per_16_bytes<T>);
    if (swizzles && step_ == 1) {
      WEFT_UNROLL
      for (int j = 0; j < N; j += pack) block.template load_wide<T, pack>(&x[j], &along(k + j));
    } else {
      read_across(k, step_, x);
    }
  }

  template <int N, class Block, class Change>
  WEFT_DEVICE WEFT_INLINE void update_batches(Block& block, int& k, const Change& change) const {
    constexpr int pack = min_of(N, per_16_bytes<T>);
    WEFT_ROLLED
    for (; k + N <= size_; k += N) {
      slots<T, N> x;
      read(block, k, x);
      WEFT_UNROLL
      for (int j = 0; j < N; ++j) change(x[j]);
      if (swizzles && step_ == 1) {
        WEFT_UNROLL
        for (int j = 0; j < N; j += pack) block.template store_wide<T, pack>(&along(k + j), &x[j]);
      } else {
        WEFT_UNROLL
        for (int j = 0; j < N; ++j) across(k + j, step_) = x[j];
      }
    }
  }

  /// Adds the elements of a batch of N from First on. The batch starts at element `k` of the run.
  template <int First, int N, class Fold, class State, class Values>
  WEFT_DEVICE WEFT_INLINE static void add(const Fold& f, State& state, const Values& x, int k) {
    if constexpr (std::integral<T> && sizeof(T) == 1 && std::same_as<Values, packed<T, N>> &&
                  requires { f.template add_bytes<T>(state, 0U); }) {
      WEFT_UNROLL
      for (int u = 0; u < Values::size; ++u)
        f.template add_bytes<T>(state, u == 0 ? x.units[0] >> 8 * First : x.units[u]);
    } else {
      slots<T, N - First> rest;
      WEFT_UNROLL
      for (int j = First; j < N; ++j) rest[j - First] = x[j];
      if constexpr (requires { f.template add_all<N - First>(state, rest.values, k); }) {
        f.template add_all<N - First>(state, rest.values, k + First);
      } else {
        WEFT_UNROLL
        for (int j = First; j < N; ++j) f.add(state, rest[j - First], k + j);
      }
    }
  }

  T* staged_;
  int start_;
  int size_;
  int step_;
};

/// The batches for runs that are as long as a thread's share of a tile, and for shorter ones.
template <class T>
inline constexpr int long_batch = std::clamp(staged_each<T> / 2, 2, 16);
template <class T>
inline constexpr int short_batch = min_of(4, long_batch<T>);

template <class Sum>
struct merged_runs {
  maybe<Sum> before;  ///< Of the runs before this thread's, if asked for.
  Sum through;        ///< Of those and its own, if asked for. It is the next thread's `before`, to the bit.
  Sum total;
};

/// Merges, in order, the sums `mine` of the first `runs` threads of each line; `runs` is 0 for a line past the edge.
/// Every thread must call it, and `exchange` must not be reused before the next sync().
template <bool WithBefore, class Block, class Fold, class Sum>
WEFT_DEVICE WEFT_INLINE merged_runs<Sum> merge_runs(Block& block, const line_plan& plan, const Fold& fold, Sum mine,
                                                    seat place, int runs, tile<Sum, 1, Block::threads>& exchange) {
  // A line's threads are 2^apart_bits lanes apart, and those in one warp are a group.
  const int apart_bits = plan.across ? plan.line_bits : 0;
  const int group_bits = min_of(plan.sharer_bits(), max_of(0, 5 - apart_bits));
  const int group = place.run >> group_bits;
  const int member = place.run - (group << group_bits);
  const auto of_member = [&](int other) {
    return block.shuffle(mine, block.lane() + (other - member) * (1 << apart_bits));
  };

  // Sklansky's scan. All members group their sums by one tree, so that a run of zeros changes no float.
  const auto merge_over = [&](int distance) {
    const Sum earlier = of_member((member & -distance) - 1);
    if ((member & distance) != 0 && place.run < runs) mine = fold.merge(earlier, mine);
  };
  if (WithBefore && std::is_arithmetic_v<Sum> && group_bits == 5) {
    WEFT_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) merge_over(distance);
  } else {
    WEFT_ROLLED
    for (int distance = 1; distance < 1 << group_bits; distance *= 2) merge_over(distance);
  }
  merged_runs<Sum> result{{}, mine, mine};
  if (WithBefore && group_bits > 0) {
    const Sum earlier = of_member(member - 1);
    if (member > 0 && place.run < runs) result.before = earlier;
  }
  if (group_bits == plan.sharer_bits()) {
    if (group_bits > 0) result.total = of_member(max_of(runs - 1, 0));
    return result;
  }

  const auto slot = [&](int g) -> Sum& { return exchange(0, (g << plan.line_bits) + place.line); };
  if (place.run == min_of(runs, (group + 1) << group_bits) - 1) slot(group) = mine;
  block.sync();
  if (runs == 0) return result;
  result.total = slot(0);
  int next = 1;
  const auto merge_up_to = [&](int end) {
    WEFT_ROLLED
    for (; next < end; ++next) result.total = fold.merge(result.total, slot(next));
  };
  if (WithBefore && group > 0 && place.run < runs) {
    merge_up_to(group);
    result.through = fold.merge(result.total, mine);
    result.before = result.before.has_value() ? fold.merge(result.total, *result.before) : result.total;
  }
  merge_up_to(((runs - 1) >> group_bits) + 1);
  return result;
}

}  // namespace weft::detail

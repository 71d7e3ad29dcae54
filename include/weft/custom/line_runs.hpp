// What the threads of a line_plan do with a staged tile: go through their own runs, and merge across a line's runs.
#pragma once

#include "weft/core/reduce_parts.hpp"
#include "weft/custom/line_plan.hpp"

namespace weft::detail {

/// One thread's run of a staged line. It is gone through four elements at a time, which along memory is one access.
template <class T>
class staged_run {
 public:
  /// The run at `place`, in a tile of `length` positions. It is empty if it lies past them.
  WEFT_DEVICE staged_run(const line_plan& plan, T* staged, seat place, int length)
      : position_(place.run << plan.run_bits),
        size_(min_of(length - position_, 1 << plan.run_bits)),
        step_(plan.across ? 1 << plan.line_bits : 1),
        first_(staged + plan.pad.place(plan.across ? (position_ << plan.line_bits) + place.line
                                                   : (place.line << plan.position_bits) + position_)) {}

  WEFT_DEVICE bool empty() const { return size_ <= 0; }

  /// The run's fold. The tile starts at position `origin` of the line.
  template <class Block, class Fold>
  WEFT_DEVICE WEFT_INLINE typename Fold::sum fold(Block& block, const Fold& f, index origin = 0) const {
    slots<T, 4> x;
    int k = size_ >= 4 ? 4 : 1;
    if (size_ >= 4) {
      read_four(block, 0, x);
    } else {
      x[0] = first_[0];
    }
    auto state = f.open(x[0]);
    if (size_ >= 4) {
      WEFT_UNROLL
      for (int j = 1; j < 4; ++j) f.add(state, x[j], j);
    }
    WEFT_ROLLED
    for (; k + 4 <= size_; k += 4) {
      read_four(block, k, x);
      if constexpr (requires { f.add_four(state, x); }) {
        f.add_four(state, x);
      } else {
        WEFT_UNROLL
        for (int j = 0; j < 4; ++j) f.add(state, x[j], k + j);
      }
    }
    WEFT_ROLLED
    for (; k < size_; ++k) f.add(state, first_[k * step_], k);
    return f.close(state, size_, origin + position_);
  }

  /// Calls `change(element)` on each element in order.
  template <class Block, class Change>
  WEFT_DEVICE WEFT_INLINE void update(Block& block, const Change& change) const {
    int k = 0;
    WEFT_ROLLED
    for (; k + 4 <= size_; k += 4) {
      slots<T, 4> x;
      read_four(block, k, x);
      WEFT_UNROLL
      for (int j = 0; j < 4; ++j) change(x[j]);
      write_four(block, k, x);
    }
    WEFT_ROLLED
    for (; k < size_; ++k) change(first_[k * step_]);
  }

 private:
  static constexpr int pack = min_of(4, per_16_bytes<T>);

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void read_four(Block& block, int k, slots<T, 4>& x) const {
    if (pack > 1 && step_ == 1) {
      WEFT_UNROLL
      for (int j = 0; j < 4; j += pack) block.template load_wide<T, pack>(&x[j], first_ + k + j);
    } else {
      WEFT_UNROLL
      for (int j = 0; j < 4; ++j) x[j] = first_[(k + j) * step_];
    }
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void write_four(Block& block, int k, const slots<T, 4>& x) const {
    if (pack > 1 && step_ == 1) {
      WEFT_UNROLL
      for (int j = 0; j < 4; j += pack) block.template store_wide<T, pack>(first_ + k + j, &x[j]);
    } else {
      WEFT_UNROLL
      for (int j = 0; j < 4; ++j) first_[(k + j) * step_] = x[j];
    }
  }

  int position_;
  int size_;
  int step_;
  T* first_;
};

template <class Sum>
struct merged_runs {
  maybe<Sum> before;  ///< Of the runs before this thread's, if asked for.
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

  WEFT_ROLLED
  for (int distance = 1; distance < 1 << group_bits; distance *= 2) {
    const Sum earlier = of_member(member - distance);
    if (member >= distance && place.run < runs) mine = fold.merge(earlier, mine);
  }
  merged_runs<Sum> result{{}, mine};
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
  WEFT_ROLLED
  for (int g = 1; g << group_bits < runs; ++g) {
    if (WithBefore && g == group) {
      result.before = result.before.has_value() ? fold.merge(result.total, *result.before) : result.total;
    }
    result.total = fold.merge(result.total, slot(g));
  }
  return result;
}

}  // namespace weft::detail

// What every path of a scan shares: the type that it carries, and the scan of one thread's run.
//
// A running sum of floating values must rise only at positive elements and fall only at negative ones, because people
// sample from it. Wider sums alone do not promise that, since two threads group the same elements differently. So a
// line is cut into nested stretches, neighbouring stretches are given the same value for the place where they meet, and
// the sums inside a stretch are held on the right side of its end.
#pragma once

#include "weft/detail/device/folds/fold.hpp"

namespace weft::detail {

template <class Sum, class Op>
concept running_sum = std::floating_point<Sum> && std::same_as<Op, plus>;

/// What a scan of Sum carries from element to element. A float is rounded once, as it is stored.
template <class Sum, class Op>
using carry_t = std::conditional_t<running_sum<Sum, Op> && std::same_as<Sum, float>, double, Sum>;

template <class Job>
auto carried_init(const Job& job) {
  using carry = carry_t<std::remove_cvref_t<decltype(*job.init)>, decltype(Job::op)>;
  return job.init.has_value() ? convert<carry>(*job.init) : maybe<carry>();
}

/// The fold that gives a run's total. That of a running sum adds one element at a time, as scan_run() will.
template <class Sum, class Op>
struct run_total : operator_fold<Sum, Op> {
  WEFT_DEVICE explicit run_total(const operator_fold<Sum, Op>& fold) : operator_fold<Sum, Op>(fold) {}
};

template <std::floating_point Sum>
struct run_total<Sum, plus> {
  using sum = carry_t<Sum, plus>;

  WEFT_DEVICE explicit run_total(const operator_fold<sum, plus>& /*fold*/) {}

  WEFT_DEVICE WEFT_INLINE sum open(Sum first) const { return first; }
  WEFT_DEVICE WEFT_INLINE void add(sum& s, Sum x, int /*k*/) const { s += x; }
  WEFT_DEVICE WEFT_INLINE sum close(sum s, int /*count*/, index /*position*/) const { return s; }
};

/// Some neighbouring elements of a line.
template <class Carry, class Op>
struct stretch {
  maybe<Carry> start;  ///< The fold of the init and the elements before these, if there are any.
  Carry total;         ///< The fold of these alone. Only a running sum reads this and `end`.
  Carry end;           ///< The `start` of the next stretch, which may differ from `start` plus `total` by rounding.

  /// A stretch that no other follows.
  WEFT_DEVICE WEFT_INLINE static stretch last(const maybe<Carry>& start) { return {start, blank<Carry>(), *start}; }

  /// The scan's value where the stretch's own elements so far fold to `part`.
  WEFT_DEVICE WEFT_INLINE Carry at(const operator_fold<Carry, Op>& fold, const Carry& part) const {
    Carry value = start.has_value() ? fold.merge(*start, part) : part;
    if constexpr (running_sum<Carry, Op>) {
      if ((part <= total && value > end) || (part >= total && value < end)) value = end;
    }
    return value;
  }

  /// The stretch within this one whose elements fold to `own`. Those before it fold to `before`, and with its own to
  /// `through`.
  WEFT_DEVICE WEFT_INLINE stretch within(const operator_fold<Carry, Op>& fold, const maybe<Carry>& before,
                                         const Carry& own, const Carry& through) const {
    const maybe<Carry> inner_start = before.has_value() ? at(fold, *before) : start;
    if constexpr (running_sum<Carry, Op>) {
      return {inner_start, own, at(fold, through)};
    } else {
      return last(inner_start);
    }
  }
};

/// Scans a stretch. `update(change)` must call `change(Sum&)` on each of its elements in order.
template <class Sum, class Carry, class Op, class Update>
WEFT_DEVICE WEFT_INLINE void scan_run(const operator_fold<Carry, Op>& fold, const stretch<Carry, Op>& run,
                                      bool exclusive, const Update& update) {
  const auto scan_by = [&](const auto& value_with) {
    Sum previous = convert<Sum>(*run.start);
    update([&](Sum& x) {
      const Sum inclusive = convert<Sum>(value_with(x));
      x = exclusive ? previous : inclusive;
      previous = inclusive;
    });
  };
  if constexpr (running_sum<Sum, Op>) {
    Carry part = -0.0;  // Which leaves every number as it is, where 0 would change -0.
    if constexpr (!std::same_as<Sum, Carry>) {
      // Nearly always the two ways to the end round alike, and then no value can be on the wrong side of it.
      const Carry start = run.start.has_value() ? *run.start : part;
      if (static_cast<Sum>(start + run.total) == static_cast<Sum>(run.end)) {
        return scan_by([&](Sum x) { return start + (part += x); });
      }
    }
    scan_by([&](Sum x) { return run.at(fold, part += x); });
  } else {
    maybe<Sum> part;
    scan_by([&](const Sum& x) {
      append(fold, part, x);
      return run.at(fold, *part);
    });
  }
}

}  // namespace weft::detail

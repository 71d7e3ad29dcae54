// Folds of values that are neighbours in memory: of one span, and of many lines side by side.
#pragma once

#include "weft/detail/device/folds/extremes.hpp"
#include "weft/detail/device/folds/mean.hpp"
#include "weft/host/loops.hpp"

namespace weft::detail {

/// Whether a span may be dealt out among lanes, which loses its order and its positions.
template <class Fold>
inline constexpr bool folds_in_lanes = false;
template <class Sum, class Op>
inline constexpr bool folds_in_lanes<operator_fold<Sum, Op>> = commutes<Op, Sum>;
template <class Number>
inline constexpr bool folds_in_lanes<mean_fold<Number>> = true;

/// Whether a fold only chooses one of its elements, and so rounds nothing.
template <class Fold>
inline constexpr bool chooses = false;

/// Only these folds repay the time that unrolled loops take to compile.
template <class Fold>
concept vectorises = folds_in_lanes<Fold> || chooses<Fold>;

/// The fold for a run that starts at `position`. One that reads by position has an overload.
template <class Fold>
Fold for_run_at(const Fold& fold, index /*position*/) {
  return fold;
}

/// The rows that are added for each trip of a state through memory.
inline constexpr int row_group = 8;

/// The most elements that are added one after another. More would let a float sum drift.
inline constexpr int host_run = 1 + 2 * row_group;

template <class Fold, class T>
using state_t = decltype(std::declval<const Fold&>().open(std::declval<const T&>()));

/// Adds N rows, `pitch` apart, to the states of `count` runs that lie side by side and have `k` elements so far.
template <int N, class Fold, class State, class T>
inline void add_rows(const Fold& fold, State* states, index count, const T* x, index pitch, int k) {
  for_each_lane(count, [=](index j) {
    State s = states[j];
    [&]<int... I>(std::integer_sequence<int, I...>) {
      if constexpr (N > 1 && folds_in_lanes<Fold>) {
        const T column[] = {x[I * pitch + j]...};
        fold.template add_all<N>(s, column, k);
      } else {
        (fold.add(s, x[I * pitch + j], k + I), ...);
      }
    }(std::make_integer_sequence<int, N>{});
    states[j] = s;
  });
}

/// add_rows() hops between cache lines, which hides from the processor that it is reading a span from end to end.
template <class T>
inline void prefetch_after(const T* x, std::size_t count) {
  for (std::size_t byte = 0; byte < count * sizeof(T); byte += 64) {
    __builtin_prefetch(reinterpret_cast<const char*>(x) + 4096 + byte);
  }
}

/// add_rows() for any number of rows. If `k` is 0, the first row opens the states.
template <class Fold, class State, class T>
inline void take_rows(const Fold& fold, State* states, index count, const T* x, index pitch, int k, int rows) {
  int i = 0;
  if (k == 0) {
    for_each_lane(count, [=](index j) { states[j] = fold.open(x[j]); });
    i = 1;
  }
  if constexpr (vectorises<Fold>) {
    for (; i + row_group <= rows; i += row_group) {
      if (pitch == host_lanes) prefetch_after(x + i * pitch, row_group * host_lanes);
      add_rows<row_group>(fold, states, count, x + i * pitch, pitch, k + i);
    }
  }
  for (; i < rows; ++i) add_rows<1>(fold, states, count, x + i * pitch, pitch, k + i);
}

/// The fold of `count` values, the first of which is at `position` in its line, with their order kept.
template <class Fold, class T>
[[gnu::noinline]] typename Fold::sum fold_in_order(const Fold& fold, const T* x, index count, index position) {
  if (count > host_run) {
    const index middle = ceil_div(count, 2 * host_run) * host_run;
    const auto first = fold_in_order(fold, x, middle, position);
    return fold.merge(first, fold_in_order(fold, x + middle, count - middle, position + middle));
  }
  auto state = fold.open(x[0]);
  int k = 1;
  if constexpr (folds_in_lanes<Fold>) {
    for (; k + row_group <= count; k += row_group) fold.template add_all<row_group>(state, x + k, k);
  }
  for (; k < count; ++k) fold.add(state, x[k], k);
  return fold.close(state, static_cast<int>(count), position);
}

template <int Half, class Fold, class Sum>
inline Sum merge_lanes(const Fold& fold, Sum* sums) {
  if constexpr (Half == 0) {
    return *sums;
  } else {
#pragma GCC unroll 1
    for (int j = 0; j < Half; ++j) sums[j] = fold.merge(sums[j], sums[j + Half]);
    return merge_lanes<Half / 2>(fold, sums);
  }
}

/// The fold in any order of fewer than `host_lanes * longest_run` values.
template <class Fold, class T>
typename Fold::sum fold_in_lanes(const Fold& fold, const T* x, index count) {
  if (count < 2 * host_lanes) return fold_in_order(fold, x, count, 0);
  // No loop here merely copies: g++ would move 16 bytes at a time, and the wider loads that follow would stall.
  return with_wide_lanes([=] {
    constexpr int middle = host_lanes / 2;
    const auto rows = static_cast<int>(count / host_lanes);
    slots<state_t<Fold, T>, host_lanes> states;
    for_each_lane(host_lanes, [&](index j) {
      auto s = fold.open(x[j]);
      fold.add(s, x[host_lanes + j], 1);
      states.values[j] = s;
    });
    take_rows(fold, states.values, host_lanes, x + 2 * host_lanes, host_lanes, 2, rows - 2);
    add_rows<1>(fold, states.values, count % host_lanes, x + rows * host_lanes, 0, rows);
    slots<typename Fold::sum, middle> sums;
#pragma GCC unroll 1
    for (int j = 0; j < middle; ++j)
      sums[j] = fold.merge(fold.close(states[j], 0, 0), fold.close(states[j + middle], 0, 0));
    return merge_lanes<middle / 2>(fold, sums.values);
  });
}

/// The fold of a span by the quickest way.
template <class Fold, class T>
typename Fold::sum fold_span(const Fold& fold, const T* x, index count, index position) {
  if constexpr (folds_in_lanes<Fold>) {
    return fold_in_lanes(fold, x, count);
  } else {
    return fold_in_order(fold, x, count, position);
  }
}

}  // namespace weft::detail

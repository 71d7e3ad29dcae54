// The extremes of plain numbers, by folds with no branches. A span's extreme is found first, and then its place.
#pragma once

#include <bit>

#include "weft/detail/device/words.hpp"
#include "weft/host/spans.hpp"

namespace weft::detail {

template <class T>
concept plain_number = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <class Word>
Word ones_if(bool condition) {
  return static_cast<Word>(Word{0} - Word{condition});
}

/// g++ vectorises loads of bytes, and not of bool.
template <class T>
using lane_t = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;

/// The first least element, or the first NaN. For the greatest, elements are mirrored as they are read.
template <plain_number T>
struct least_fold {
  using sum = T;
  using word = word_t<T>;

  word mirror;  ///< The bits whose flipping reverses the order, or none.

  static least_fold toward(bool greatest) {
    if (!greatest) return {0};
    if constexpr (std::floating_point<T>) {
      return {std::bit_cast<word>(-T{0})};
    } else {
      return {largest<word>};
    }
  }

  least_fold by_value() const { return *this; }

  sum mirrored(sum x) const { return std::bit_cast<sum>(static_cast<word>(std::bit_cast<word>(x) ^ mirror)); }

  /// All ones if `later` wins. Masks, because g++ will not vectorise a comparison that a branch guards.
  static word beats(sum later, sum earlier) {
    return ones_if<word>(!(later >= earlier)) & ones_if<word>(!is_nan(earlier));
  }

  static sum chosen(word mask, sum if_ones, sum if_zeros) {
    const auto other = std::bit_cast<word>(if_zeros);
    return std::bit_cast<sum>(static_cast<word>(other ^ ((other ^ std::bit_cast<word>(if_ones)) & mask)));
  }

  sum open(sum first) const { return mirrored(first); }
  void add(sum& s, sum x, int /*k*/) const { s = merge(s, open(x)); }
  sum close(sum s, int /*count*/, index /*position*/) const { return s; }
  static sum merge(sum x, sum y) {
    if constexpr (std::integral<T>) {
      return min_of(x, y);
    } else {
      return chosen(beats(y, x), y, x);
    }
  }
};

template <class T>
inline constexpr bool chooses<least_fold<T>> = true;

/// Where in a span the first element is that ties with `least`, as one must.
template <class T>
index place_of(const least_fold<T>& fold, const T* x, index count, T least) {
  if (is_nan(least)) {
    index first = 0;
    while (!is_nan(x[first])) ++first;
    return first;
  }
  return with_wide_lanes([=] {
    using word = word_t<T>;
    const auto place_in_lanes = [&](const T* part) {
      word found = host_lanes;
#pragma GCC unroll 1
      for (word j = 0; j < host_lanes; ++j) found = min_of<word>(found, j | ones_if<word>(fold.open(part[j]) != least));
      return static_cast<index>(found);
    };
    index first = 0;
    for (; first + host_lanes <= count; first += host_lanes) {
      if (const index place = place_in_lanes(x + first); place < host_lanes) return first + place;
    }
    while (fold.open(x[first]) != least) ++first;
    return first;
  });
}

template <class T>
auto fold_span(const least_fold<T>& fold, const T* x, index count, index /*position*/) {
  const auto least = fold_in_lanes(fold, x, count);
  if constexpr (std::floating_point<T>) {
    // Only zeros and NaNs tie with other bits than their own.
    if (least == 0 || is_nan(least)) return fold.open(x[place_of(fold, x, count, least)]);
  }
  return least;
}

/// least_fold, with the position.
template <plain_number T>
struct placed_least_fold {
  struct sum {
    index position;
    T least;
  };
  struct state {
    T least;
    T k;  ///< Of the same type, so that the pair vectorises.
  };

  least_fold<T> values;

  least_fold<T> by_value() const { return values; }

  state open(const T& first) const { return {values.open(first), 0}; }

  void add(state& s, const T& x, int k) const {
    const T next = values.open(x);
    const auto place = static_cast<T>(k);
    const auto wins = values.beats(next, s.least);
    s = {values.chosen(wins, next, s.least), values.chosen(wins, place, s.k)};
  }

  sum close(const state& s, int /*count*/, index position) const {
    return {position + static_cast<index>(s.k), s.least};
  }
  sum merge(const sum& x, const sum& y) const { return values.beats(y.least, x.least) ? y : x; }
};

template <class T>
inline constexpr bool chooses<placed_least_fold<T>> = true;

template <class T>
typename placed_least_fold<T>::sum fold_span(const placed_least_fold<T>& fold, const T* x, index count,
                                             index position) {
  const auto least = fold_in_lanes(fold.values, x, count);
  const index place = place_of(fold.values, x, count, least);
  return {position + place, fold.values.open(x[place])};
}

}  // namespace weft::detail

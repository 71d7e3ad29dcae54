// The folds behind min, max, argmin, argmax and variance. core/reduce_parts.hpp says what a fold is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "weft/core/reduce_parts.hpp"

namespace weft::detail {

/// What means, variances and softmaxes of T are computed in.
template <class T>
using fractional_t = std::conditional_t<std::integral<T>, double, computed_t<T>>;

/// Finds the first least element, or the first greatest; a NaN beats both.
template <class T>
struct extreme_fold {
  /// For a number, the greatest is the least of the mirrored values, so that the direction costs no branch.
  using key = std::conditional_t<small_integer<T>, int, computed_t<T>>;
  struct alignas(max_of<std::size_t>(16, alignof(key))) sum {
    index position;
    key best;
  };
  struct key_and_place {
    key best;
    int k;
  };
  /// A small integer and its place in the run fit one int, whose minimum settles ties as well.
  using state = std::conditional_t<small_integer<T>, int, key_and_place>;
  static constexpr bool commutes = true;

  bool greatest;

  WEFT_DEVICE WEFT_INLINE key mirrored(const key& x) const {
    if constexpr (std::integral<key>) {
      return x ^ (key{0} - static_cast<key>(greatest));
    } else if constexpr (std::floating_point<key>) {
      return greatest ? -x : x;
    } else {
      return x;
    }
  }

  WEFT_DEVICE WEFT_INLINE bool beats(const key& x, const key& y) const {
    if constexpr (std::floating_point<key>) {
      return !(x >= y) && !is_nan(y);
    } else if constexpr (std::integral<key>) {
      return x < y;
    } else {
      return greatest ? y < x : x < y;
    }
  }

  WEFT_DEVICE WEFT_INLINE state open(const T& first) const {
    if constexpr (small_integer<T>) {
      return mirrored(first) * longest_run;
    } else {
      return {mirrored(convert<key>(first)), 0};
    }
  }

  WEFT_DEVICE WEFT_INLINE void add(state& s, const T& x, int k) const {
    if constexpr (small_integer<T>) {
      s = min_of(s, open(x) + k);
    } else {
      const key next = open(x).best;
      if (beats(next, s.best)) s = {next, k};
    }
  }

  /// N add()s, with one multiply-add for each element.
  template <int N>
    requires small_integer<T>
  WEFT_DEVICE WEFT_INLINE void add_all(state& s, const T* x, int k) const {
    const int factor = greatest ? -longest_run : longest_run;
    int least = x[0] * factor;
    WEFT_UNROLL
    for (int j = 1; j < N; ++j) least = min_of(least, x[j] * factor + j);
    s = min_of(s, least + open(T{}) + k);
  }

  WEFT_DEVICE WEFT_INLINE sum close(const state& s, int /*count*/, index position) const {
    if constexpr (small_integer<T>) {
      const int k = s & (longest_run - 1);
      return {position + k, (s - k) / longest_run};
    } else {
      return {position + s.k, s.best};
    }
  }

  WEFT_DEVICE WEFT_INLINE sum merge(const sum& x, const sum& y) const {
    const bool later_wins = y.position < x.position ? !beats(x.best, y.best) : beats(y.best, x.best);
    return later_wins ? y : x;
  }
};

/// Writes a line's extreme to `values` and its position to `positions`. Either may be null.
template <class T>
struct store_extreme {
  strided<T> values;
  strided<index> positions;
  extreme_fold<T> fold;

  WEFT_DEVICE WEFT_INLINE void operator()(index line, const typename extreme_fold<T>::sum& total) const {
    if (values.data != nullptr) values(0, line) = convert<T>(fold.mirrored(total.best));
    if (positions.data != nullptr) positions(0, line) = total.position;
  }
};

template <class From, class T = typename From::value_type>
using extreme_job = fold_job<From, extreme_fold<T>, store_extreme<T>>;

/// 1 / count to about an ulp, and exact for a power of two.
template <class Real>
WEFT_DEVICE WEFT_INLINE Real reciprocal(Real count) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<Real, float>) return __fdividef(1.0F, count);
#endif
  return 1 / count;
}

/// The variance by pairwise updates. Every value is taken as its distance from an element near it in the line, so a
/// large mean cancels exactly and before anything is rounded.
template <class T, class Real>
struct variance_fold {
  using origin_type = std::conditional_t<std::integral<T> && sizeof(T) == 8, T, Real>;
  struct alignas(16) sum {
    origin_type origin;
    Real mean;  ///< Less `origin`.
    Real variance;
    Real count;
  };
  /// The sums of a run of bytes are exact in an int, so its origin is taken off once, as it closes.
  static constexpr bool exact = std::integral<T> && sizeof(T) == 1;
  using term = std::conditional_t<exact, int, Real>;
  using run_origin = std::conditional_t<exact, int, origin_type>;
  struct state {
    run_origin origin;
    term distances;
    term squares;
  };
  static constexpr bool commutes = true;

  template <class Value>
  WEFT_DEVICE WEFT_INLINE static std::conditional_t<std::same_as<Value, int>, int, Real> distance(Value x,
                                                                                                  Value origin) {
    if constexpr (std::integral<Value> && sizeof(Value) == 8) {
      const auto size = static_cast<Real>(static_cast<std::uint64_t>(max_of(x, origin)) -
                                          static_cast<std::uint64_t>(min_of(x, origin)));
      return x < origin ? -size : size;
    } else {
      return x - origin;
    }
  }

  WEFT_DEVICE WEFT_INLINE state open(const T& first) const {
    const auto origin = convert<run_origin>(first);
    const term d = distance(origin, exact ? 0 : origin);  // NaN if the element is not finite.
    return {origin, d, d * d};
  }

  WEFT_DEVICE WEFT_INLINE void add(state& s, const T& x, int /*k*/) const {
    const term d = distance(convert<run_origin>(x), exact ? 0 : s.origin);
    s.distances += d;
    s.squares += d * d;
  }

  template <class Byte>
  WEFT_DEVICE WEFT_INLINE void add_bytes(state& s, std::uint32_t four) const {
    s.distances = add_dot<Byte>(s.distances, four, four_ones);
    s.squares = add_dot<Byte>(s.squares, four, four);
  }

  WEFT_DEVICE WEFT_INLINE sum close(state s, int count, index /*position*/) const {
    if constexpr (exact) {
      s.squares -= s.origin * (2 * s.distances - count * s.origin);
      s.distances -= count * s.origin;
    }
    const Real share = reciprocal(static_cast<Real>(count));
    const Real mean = static_cast<Real>(s.distances) * share;
    const Real mean_square = static_cast<Real>(s.squares) * share;
    const Real variance = mean_square - (mean_square == top<Real>() ? mean * 0 : mean * mean);
    return {static_cast<origin_type>(s.origin), mean, variance < 0 ? 0 : variance, static_cast<Real>(count)};
  }

  WEFT_DEVICE WEFT_INLINE sum merge(const sum& x, const sum& y) const {
    const Real count = x.count + y.count;
    const Real share = reciprocal(count);
    const Real of_x = x.count * share;
    const Real of_y = y.count * share;
    const Real gap = distance(y.origin, x.origin) + (y.mean - x.mean);
    return {x.origin, x.mean + gap * of_y, x.variance * of_x + y.variance * of_y + gap * of_x * (gap * of_y), count};
  }
};

template <class Real>
struct store_variance {
  strided<Real> to;

  template <class Sum>
  WEFT_DEVICE WEFT_INLINE void operator()(index line, const Sum& total) const {
    to(0, line) = total.variance;
  }
};

template <class From, class Real>
using variance_job = fold_job<From, variance_fold<typename From::value_type, Real>, store_variance<Real>>;

}  // namespace weft::detail

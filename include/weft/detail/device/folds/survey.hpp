// The fold that surveys a graph's weights or distances.
#pragma once

#include "weft/detail/device/jobs.hpp"
#include "weft/detail/device/numbers.hpp"
#include "weft/detail/device/words.hpp"

namespace weft::detail {

/// The values of T that are lengths, both ends included. The others stand for infinities.
template <class T>
struct finite_range {
  T low;
  T high;
};

template <class T>
struct survey {
  T least;     ///< Of the finite values and 0.
  T greatest;  ///< The same.
  T grain;     ///< For floats, the greatest power of 2 that divides every finite value, or infinity if all are 0.
  bool has_top;
  bool has_bottom;
  bool has_nan;
  bool has_0;

  /// Whether `x` is among the values. That is known only if it is 0 or an infinity.
  bool has(T x) const { return (has_0 && x == T{0}) || (has_top && x == top<T>()) || (has_bottom && x == bottom<T>()); }
  bool has_both_signs() const { return least != T{0} && greatest != T{0}; }
};

/// The value of the lowest bit that is set in `x`, which is finite and not 0.
template <std::floating_point T>
WEFT_DEVICE WEFT_INLINE T lowest_bit_of(T x) {
  constexpr auto fraction = (word_t<T>{1} << (std::numeric_limits<T>::digits - 1)) - 1;
  const T size = std::abs(x);
  const auto bits = same_bits<word_t<T>>(size);
  return (bits & fraction) == 0 ? size : size - same_bits<T>(bits & (bits - 1));
}

template <class T>
struct survey_fold {
  using sum = survey<T>;
  static constexpr bool commutes = true;

  finite_range<T> finite;

  WEFT_DEVICE WEFT_INLINE sum open(T x) const {
    sum s{T{0}, T{0}, top<T>(), finite.high < x, x < finite.low, is_nan(x), x == T{0}};
    if (s.has_top || s.has_bottom || s.has_nan || s.has_0) return s;
    s.least = min_of(x, T{0});
    s.greatest = max_of(x, T{0});
    if constexpr (std::floating_point<T>) s.grain = lowest_bit_of(x);
    return s;
  }
  WEFT_DEVICE WEFT_INLINE void add(sum& s, T x, int /*k*/) const { s = merge(s, open(x)); }
  WEFT_DEVICE WEFT_INLINE sum close(const sum& s, int /*count*/, index /*position*/) const { return s; }
  WEFT_HOST_DEVICE WEFT_INLINE sum merge(const sum& x, const sum& y) const {
    return {min_of(x.least, y.least), max_of(x.greatest, y.greatest), min_of(x.grain, y.grain),
            x.has_top || y.has_top,   x.has_bottom || y.has_bottom,   x.has_nan || y.has_nan,
            x.has_0 || y.has_0};
  }
};

template <class T>
struct store_survey {
  survey<T>* to;

  WEFT_DEVICE void operator()(index /*line*/, const survey<T>& found) const { *to = found; }
};

template <class From, class T = typename From::value_type>
using survey_job = fold_job<From, survey_fold<T>, store_survey<T>>;

}  // namespace weft::detail

// A survey of a graph's weights or distances: one reduction that tells closure how far it can trust its arithmetic.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "weft/detail/dispatch/reduction.hpp"
#include "weft/detail/device/products/path_semirings.hpp"
#include "weft/detail/device/words.hpp"

namespace weft::detail {

/// The values of T that are lengths, both ends included. The others stand for infinities.
template <class T>
struct finite_range {
  T low;
  T high;
};

template <class T, class Ring>
finite_range<T> finite_range_in() {
  finite_range<T> range{smallest<T>, largest<T>};
  if constexpr (std::integral<T> && has_infinite_top<Ring>) range.high = static_cast<T>(largest<T> - 1);
  if constexpr (std::signed_integral<T> && has_infinite_bottom<Ring>) {
    // Unless the largest integer is an infinity too, its negative is a second one.
    range.low = static_cast<T>(smallest<T> + (has_infinite_top<Ring> ? 1 : 2));
  }
  return range;
}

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

  /// The greatest size of a finite value. A long double holds any 64-bit integer.
  long double magnitude() const { return max_of(-static_cast<long double>(least), static_cast<long double>(greatest)); }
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
  WEFT_DEVICE WEFT_INLINE sum merge(const sum& x, const sum& y) const {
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

// clang-format off
#define WEFT_COMPILED_SURVEYS(X) \
  X(survey_job<strided<const float>>) X(survey_job<strided<const double>>) \
  X(survey_job<strided<const std::int32_t>>) X(survey_job<strided<const std::int64_t>>)
// clang-format on

#define WEFT_DECLARE(...) void run_compiled(call& owner, const __VA_ARGS__& job);
WEFT_COMPILED_SURVEYS(WEFT_DECLARE)
#undef WEFT_DECLARE

inline namespace WEFT_PER_COMPILER {

/// Queues the survey of `x`, which is not empty, into device memory.
template <choice Choice, class From, class T>
void queue_survey(call& owner, const From& x, extent shape, finite_range<T> finite, survey<T>* to) {
  const auto input = whole_input(x, shape);
  run<Choice>(owner, survey_job<decltype(input.from)>{input.from, input.shape, input.whole, {finite}, {to}});
}

/// Surveys `x`, and waits.
template <choice Choice, class From, class T = typename From::value_type>
survey<T> survey_of(call& owner, const From& x, extent shape, finite_range<T> finite = {smallest<T>, largest<T>}) {
  const scratch<survey<T>> memory(owner, 1);
  queue_survey<Choice>(owner, x, shape, finite, memory.data());
  survey<T> found;
  owner.fetch(&found, memory.data(), sizeof found);
  return found;
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

// A survey of a graph's weights or distances: one reduction that tells closure how far it can trust its arithmetic.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "weft/detail/device/products/path_semirings.hpp"
#include "weft/detail/device/words.hpp"
#include "weft/detail/dispatch/reduction.hpp"

namespace weft::detail {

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

/// The greatest size of a finite value. A long double holds any 64-bit integer.
template <class T>
long double magnitude_of(const survey<T>& found) {
  return max_of(-static_cast<long double>(found.least), static_cast<long double>(found.greatest));
}

inline namespace WEFT_PER_COMPILER {

/// Queues the survey of `x`, which is not empty, into device memory.
template <choice Choice, class From, class T>
void queue_survey(call& caller, const From& x, extent shape, finite_range<T> finite, survey<T>* to) {
  const auto input = whole_input(x, shape);
  run<Choice>(caller, survey_job<decltype(input.from)>{input.from, input.shape, input.whole, {finite}, {to}});
}

/// Surveys `x`, and waits.
template <choice Choice, class From, class T = typename From::value_type>
survey<T> survey_of(call& caller, const From& x, extent shape, finite_range<T> finite = {smallest<T>, largest<T>}) {
  const scratch<survey<T>> memory(caller, 1);
  queue_survey<Choice>(caller, x, shape, finite, memory.data());
  return fetched_value(caller, memory.data());
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

// What every path of quantile shares: the two ranks that it lies between, and the interpolation.
#pragma once

#include "weft/detail/device/jobs.hpp"
#include "weft/detail/device/radix_keys.hpp"

namespace weft::detail {

template <class T>
using key_word_t = std::conditional_t<key_bits<T> <= 32, std::uint32_t, std::uint64_t>;

/// NumPy's linear interpolation, except that it overflows only if the result does, and keeps an infinity.
WEFT_DEVICE WEFT_INLINE double interpolate(double low, double high, double fraction) {
  if (fraction == 0 || low == high) return low;
  const double gap = high - low;
  if (!std::isfinite(gap)) return low * (1 - fraction) + high * fraction;
  return fraction < 0.5 ? low + gap * fraction : high - gap * (1 - fraction);
}

/// Writes a line's quantile from the keys of its two ranks.
template <class From, class Real, class Word>
WEFT_DEVICE WEFT_INLINE void store_quantile(const quantile_job<From, Real>& job, index line, Word low, Word high,
                                            bool has_nan) {
  using value = typename From::value_type;
  const auto number_of = [](Word key) { return static_cast<double>(value_of_key<value>(key)); };
  const double between = interpolate(number_of(low), number_of(high), job.fraction);
  job.to(0, line) = has_nan ? std::numeric_limits<Real>::quiet_NaN() : static_cast<Real>(between);
}

/// Finishes a quantile_job whose lines are sorted.
template <class T, class Real>
struct pick_quantile {
  quantile_job<strided<const T>, Real> job;

  WEFT_DEVICE void operator()(index line) const {
    const auto key = [&](index rank) { return radix_key<key_word_t<T>>(job.from(line, rank)); };
    store_quantile(job, line, key(job.rank), key(job.upper_rank()), is_nan(job.from(line, job.shape.cols - 1)));
  }
};

}  // namespace weft::detail

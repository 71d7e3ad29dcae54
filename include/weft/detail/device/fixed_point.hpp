// Integers of several words, in which sums of floats and of 64-bit integers are exact.
#pragma once

#include "weft/core/config.hpp"

namespace weft::detail {

/// A whole number of units, in two's complement. The caller knows the unit, a power of 2, by its exponent. Sums wrap.
template <int Words>
struct alignas(Words == 2 ? 16 : 8) fixed_point {
  static constexpr int bits = 64 * Words;

  std::uint64_t words[Words];  ///< The lowest first.

  /// `magnitude` times 2^`shift` units.
  WEFT_HOST_DEVICE static fixed_point shifted(std::uint64_t magnitude, int shift) {
    fixed_point result{};
    const int word = shift / 64;
    const int bit = shift % 64;
    result.words[word] = magnitude << bit;
    if (bit > 0 && word + 1 < Words) result.words[word + 1] = magnitude >> (64 - bit);
    return result;
  }

  /// `x` must be a whole number of units that fits. For an integer, `unit` must not be positive.
  template <class T>
  WEFT_HOST_DEVICE static fixed_point of(T x, int unit) {
    if constexpr (std::unsigned_integral<T>) {
      return shifted(x, -unit);
    } else if constexpr (std::integral<T>) {
      const auto raw = static_cast<std::uint64_t>(x);
      return x < 0 ? -shifted(0 - raw, -unit) : shifted(raw, -unit);
    } else {
      if (x == 0) return {};
      constexpr int digits = std::numeric_limits<double>::digits;
      int exponent = 0;
      const double fraction = std::frexp(std::abs(static_cast<double>(x)), &exponent);
      const auto mantissa = static_cast<std::uint64_t>(std::ldexp(fraction, digits));
      const int shift = exponent - digits - unit;
      const fixed_point size = shift < 0 ? shifted(mantissa >> -shift, 0) : shifted(mantissa, shift);
      return x < 0 ? -size : size;
    }
  }

  /// The nearest Real, or an infinity.
  template <std::floating_point Real>
  WEFT_HOST_DEVICE Real rounded(int unit) const {
    const fixed_point size = is_negative() ? -*this : *this;
    int word = Words - 1;
    while (word > 0 && size.words[word] == 0) --word;
    // The highest 64 bits. The last of them is set if any lower bit is, which is all that rounding needs of those.
    std::uint64_t high = size.words[word];
    std::uint64_t low = word > 0 ? size.words[word - 1] : 0;
    int exponent = 64 * word + unit;
    for (; low != 0 && high >> 63 == 0; low <<= 1, --exponent) high = high << 1 | low >> 63;
    for (int below = 0; below < word - 1; ++below) {
      if (size.words[below] == 0) continue;
      for (; high >> 63 == 0; --exponent) high <<= 1;
      low = 1;
    }
    const Real result = std::ldexp(static_cast<Real>(low != 0 ? high | 1 : high), exponent);
    return is_negative() ? -result : result;
  }

  WEFT_HOST_DEVICE WEFT_INLINE bool is_negative() const { return words[Words - 1] >> 63 != 0; }

  WEFT_HOST_DEVICE fixed_point operator-() const {
    fixed_point inverse;
    for (int w = 0; w < Words; ++w) inverse.words[w] = ~words[w];
    return inverse + shifted(1, 0);
  }

  WEFT_HOST_DEVICE WEFT_INLINE friend fixed_point operator+(const fixed_point& x, const fixed_point& y) {
    if constexpr (Words == 2) {
      const __uint128_t both = x.native() + y.native();
      return {{static_cast<std::uint64_t>(both), static_cast<std::uint64_t>(both >> 64)}};
    } else {
      fixed_point sum;
      __uint128_t column = 0;
      for (int w = 0; w < Words; ++w) {
        column = (column >> 64) + x.words[w] + y.words[w];
        sum.words[w] = static_cast<std::uint64_t>(column);
      }
      return sum;
    }
  }

  WEFT_HOST_DEVICE WEFT_INLINE friend bool operator<(const fixed_point& x, const fixed_point& y) {
    if constexpr (Words == 2) {
      return static_cast<__int128_t>(x.native()) < static_cast<__int128_t>(y.native());
    } else {
      if (x.is_negative() != y.is_negative()) return x.is_negative();
      int w = Words - 1;
      while (w > 0 && x.words[w] == y.words[w]) --w;
      return x.words[w] < y.words[w];
    }
  }

  friend bool operator==(const fixed_point&, const fixed_point&) = default;

 private:
  WEFT_HOST_DEVICE WEFT_INLINE __uint128_t native() const { return __uint128_t{words[1]} << 64 | words[0]; }
};

/// Enough words for the sum of 2^64 doubles, in units of the least of them.
inline constexpr int words_for_any_double = 34;

}  // namespace weft::detail

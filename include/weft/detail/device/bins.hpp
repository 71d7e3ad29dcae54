// Which of some equal bins a number falls in, as NumPy decides it.
#pragma once

#include "weft/detail/device/numbers.hpp"
#include "weft/detail/device/words.hpp"

namespace weft::detail {

/// The edges are those of `linspace`, rounded to Real. A number outside them, or NaN, gives `count`.
template <class Real>
struct bin_of {
  int count;
  double first;
  double step;
  Real low;
  Real high;
  Real scale;
  Real bias;  ///< Takes a bin's middle to its number.
  Real sure;  ///< How near to that a scaled value must be, for rounding not to matter.

  template <class T>
  WEFT_DEVICE WEFT_INLINE int operator()(const T& element) const {
    const auto x = convert<Real>(element);
    // Adding this leaves the nearest whole number in the low bits, several times as quickly as a conversion.
    constexpr Real rounder = sizeof(Real) == 4 ? Real{0x1.8p23} : static_cast<Real>(0x1.8p52);
    const Real scaled = (x - low) * scale + bias;
    const Real rounded = scaled + rounder;
    const auto bin = same_bits<word_t<Real>>(rounded) - same_bits<word_t<Real>>(Real{rounder});
    if (bin < static_cast<unsigned>(count) && std::fabs(scaled - (rounded - rounder)) <= sure)
      return static_cast<int>(bin);
    return x >= low && x <= high ? by_edges(x) : count;
  }

 private:
  WEFT_DEVICE WEFT_INLINE Real edge(int bin) const {
#ifdef __CUDA_ARCH__
    return static_cast<Real>(__dmul_rn(bin, step) + first);
#else
    return static_cast<Real>(bin * step + first);
#endif
  }

  WEFT_DEVICE int by_edges(Real x) const {
    int bin = std::clamp(convert<int>((x - first) * static_cast<double>(scale)), 0, count - 1);
    WEFT_ROLLED
    while (bin > 0 && x < edge(bin)) --bin;
    WEFT_ROLLED
    while (bin < count - 1 && x >= edge(bin + 1)) ++bin;
    return bin;
  }
};

}  // namespace weft::detail

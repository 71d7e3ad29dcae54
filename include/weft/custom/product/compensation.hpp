// Keeps a long float product as accurate as one that is split along k, which cuBLAS's often are.
#pragma once

#include "weft/detail/device/numbers.hpp"
#include "weft/detail/device/opaque.hpp"
#include "weft/detail/device/slots.hpp"

namespace weft::detail {

/// Other arithmetics are exact, or are the user's to round.
template <class Arithmetic, int N>
struct compensation {
  static constexpr bool needed = false;

  template <class Sums>
  WEFT_DEVICE void bank(Sums& /*running*/, bool /*first_time*/) {}
  template <class Sums>
  WEFT_DEVICE void withdraw(Sums& /*running*/) const {}
};

/// Now and then the running sums move into banked ones. What that addition rounds away stays behind and starts
/// the next stretch, as in Kahan's method, so the error does not grow with k.
template <class Arithmetic, int N>
  requires Arithmetic::adds_floats
struct compensation<Arithmetic, N> {
  static constexpr bool needed = true;

  WEFT_DEVICE WEFT_INLINE void bank(slots<float, N>& running, bool first_time) {
    float* const banked = memory();
    WEFT_UNROLL
    for (int e = 0; e < N; ++e) {
      const float old = first_time ? 0 : banked[e];
      const float total = old + running[e];
      running[e] = std::fabs(total) < top<float>() ? running[e] - (total - old) : 0;
      banked[e] = total;
    }
  }

  WEFT_DEVICE WEFT_INLINE void withdraw(slots<float, N>& running) {
    const float* const banked = memory();
    WEFT_UNROLL
    for (int e = 0; e < N; ++e) running[e] += banked[e];
  }

 private:
  /// An offset that the compiler cannot see keeps a large bank out of the registers, which the main loop needs.
  WEFT_DEVICE WEFT_INLINE float* memory() { return banked_.values + (N > 16 ? recomputed(0) : 0); }

  slots<float, N> banked_;
};

}  // namespace weft::detail

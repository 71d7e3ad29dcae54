// Softmax in two passes, as every path shares it: a fold that finds each line's scale, and an accessor that applies it.
#pragma once

#include "weft/core/functors.hpp"
#include "weft/detail/device/folds/fold.hpp"

namespace weft::detail {

/// exp() of a term of a sum that is at least 1. The quick form errs only where the term is too small to matter.
template <class Real>
WEFT_DEVICE WEFT_INLINE Real exponential_term(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<Real, float>) return __expf(x);
#endif
  return std::exp(x);
}

/// Whether neighbouring values of T can round to one Real, and so must be subtracted before they are converted.
template <class T, class Real>
concept subtracts_as_integer = std::integral<T> && sizeof(T) == 8 && std::same_as<Real, double>;

/// What a line's greatest element is held in.
template <class T, class Real>
using top_t = std::conditional_t<subtracts_as_integer<T, Real>, T, Real>;

template <class Real, class Top>
WEFT_DEVICE WEFT_INLINE Real exponent_between(Top x, Top y) {
  if constexpr (std::integral<Top>) {
    return real_difference(x, y);
  } else {
    return x - y;
  }
}

/// A line's greatest element, and the sum of the exponentials of the elements less that one.
template <class Real, class Top>
struct alignas(2 * sizeof(Real)) exponential_sum {
  Top top;
  Real total;

  /// What those exponentials are multiplied by: NaN unless the greatest element is finite.
  WEFT_DEVICE WEFT_INLINE Real factor() const { return convert<Real>(top) * 0 + 1 / total; }
};

template <class Real, class Top>
struct softmax_fold {
  using sum = exponential_sum<Real, Top>;
  static constexpr bool commutes = true;

  template <class T>
  WEFT_DEVICE WEFT_INLINE sum open(const T& first) const {
    return {convert<Top>(first), 1};
  }

  template <class T>
  WEFT_DEVICE WEFT_INLINE void add(sum& s, const T& x, int /*k*/) const {
    s = merge(s, open(x));
  }

  /// N add()s, whose exponentials do not wait for each other.
  template <int N, class T>
    requires std::floating_point<Top>
  WEFT_DEVICE WEFT_INLINE void add_all(sum& s, const T* x, int /*k*/) const {
    const Top top = operator_fold<Top, maximum>{}.template tree<N, Top>(x);
    const Top origin = top == bottom<Top>() ? 0 : top;  // The difference of two equal infinities would be NaN.
    Real total = 0;
    WEFT_UNROLL
    for (int j = 0; j < N; ++j) total += exponential_term(convert<Top>(x[j]) - origin);
    s = merge(s, {top, total});
  }

  WEFT_DEVICE WEFT_INLINE sum close(const sum& s, int /*count*/, index /*position*/) const { return s; }

  WEFT_DEVICE WEFT_INLINE sum merge(const sum& x, const sum& y) const {
    // The difference of two equal infinities would be NaN.
    const Real ratio = exponential_term(x.top == y.top ? 0 : -std::abs(exponent_between<Real>(x.top, y.top)));
    return x.top < y.top ? sum{y.top, x.total * ratio + y.total} : sum{x.top, y.total * ratio + x.total};
  }
};

/// Writes each line's greatest element, and the factor for its exponentials.
template <class Real, class Top>
struct store_scale {
  Top* tops;
  Real* factors;

  WEFT_DEVICE WEFT_INLINE void operator()(index line, const exponential_sum<Real, Top>& s) const {
    tops[line] = s.top;
    factors[line] = s.factor();
  }
};

template <class Real>
struct scaled_exponential {
  template <class T, class Top>
  WEFT_DEVICE WEFT_INLINE Real operator()(const T& x, Top top, Real factor) const {
    return std::exp(exponent_between<Real>(convert<Top>(x), top)) * factor;
  }
};

}  // namespace weft::detail

// The folds behind mean and variance. Neither overflows unless its result does. core/reduce_parts.hpp says what a fold is.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "weft/core/reduce_parts.hpp"

namespace weft::detail {

/// The type of the mean, variance and softmax of T.
template <class T>
using fractional_t = std::conditional_t<std::integral<T>, double, computed_t<T>>;

/// Writes the statistic that a line's sum stands for.
template <class Fold, class Out>
struct store_statistic {
  strided<Out> to;
  Fold fold;

  WEFT_DEVICE WEFT_INLINE void operator()(index line, const typename Fold::sum& total) const {
    to(0, line) = convert<Out>(fold.result(total));
  }
};

template <class Fold, class Out>
using statistic_sink = diverted_sink<typename Fold::sum, store_statistic<Fold, Out>>;

template <class From, class Fold, class Out>
using statistic_job = fold_job<From, Fold, statistic_sink<Fold, Out>>;

/// The job that finishes a statistic from the sums of parts of its line.
template <class Fold, class Out>
using joining_job = fold_job<strided<const typename Fold::sum>, merging_fold<Fold>, statistic_sink<Fold, Out>>;

template <class T>
struct part_of : std::type_identity<T> {};
template <complex_like T>
struct part_of<T> : std::type_identity<typename T::value_type> {};

/// Whether T has the range of Number, which a sum of them can therefore leave.
template <class T, class Number>
concept may_overflow = std::floating_point<typename part_of<Number>::type> &&
                       one_of<typename part_of<T>::type, typename part_of<Number>::type, __nv_bfloat16>;

/// Keeps the plain sum, and beside it one that is scaled too far down to overflow. The second would lose the smallest
/// numbers, so it is read only if the first is not finite.
template <class Number>
struct mean_fold {
  using real = typename part_of<Number>::type;
  struct alignas(2 * sizeof(real)) sum {
    Number plain;
    Number scaled;
  };

  static constexpr bool commutes = true;
  static constexpr real scale = 0x1p-64;

  real length;  ///< Of a line.

  static mean_fold for_length(index length) { return {static_cast<real>(length)}; }

  template <class T>
  WEFT_DEVICE WEFT_INLINE sum open(const T& first) const {
    return {convert<Number>(first), convert<Number>(first) * real{scale}};
  }

  template <class T>
  WEFT_DEVICE WEFT_INLINE void add(sum& s, const T& x, int /*k*/) const {
    s = merge(s, open(x));
  }

  /// N add()s, with the plain sum as a tree, which gathers less error.
  template <int N, class T>
  WEFT_DEVICE WEFT_INLINE void add_all(sum& s, const T* x, int /*k*/) const {
    operator_fold<Number, plus>{}.template add_all<N>(s.plain, x);
    WEFT_UNROLL
    for (int j = 0; j < N; ++j) s.scaled += open(x[j]).scaled;
  }

  WEFT_DEVICE WEFT_INLINE sum close(const sum& s, int /*count*/, index /*position*/) const { return s; }

  WEFT_DEVICE WEFT_INLINE sum merge(const sum& x, const sum& y) const {
    return {x.plain + y.plain, x.scaled + y.scaled};
  }

  WEFT_DEVICE WEFT_INLINE Number result(const sum& s) const {
    if constexpr (complex_like<Number>) {
      return {mean_of(s.plain.real(), s.scaled.real()), mean_of(s.plain.imag(), s.scaled.imag())};
    } else {
      return mean_of(s.plain, s.scaled);
    }
  }

 private:
  WEFT_DEVICE WEFT_INLINE real mean_of(real plain, real scaled) const {
    if (std::isfinite(plain)) return plain / length;
    if (!std::isfinite(scaled)) return scaled;
    // Rounding could take the mean of the very largest numbers past them.
    return max_of(smallest<real>, min_of(largest<real>, scaled / length / scale));
  }
};

/// 1 / count to about an ulp, and exact for a power of two.
WEFT_DEVICE WEFT_INLINE double reciprocal(double count) {
#ifdef __CUDA_ARCH__
  // Two of Newton's steps. A division would also test for operands that a count never is.
  double share;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(share) : "d"(count));
  share = fma(share, fma(-count, share, 1), share);
  return fma(share, fma(-count, share, 1), share);
#else
  return 1 / count;
#endif
}

/// The variance by pairwise updates, for a result of Real. Every value is taken as its distance from an element near it
/// in the line, so a large mean cancels exactly and before anything is rounded. Sums are doubles even so, since a run
/// that starts with a far element loses two digits.
template <class T, class Real>
struct variance_fold {
  using origin_type = std::conditional_t<std::integral<T> && sizeof(T) == 8, T, double>;
  struct alignas(16) sum {
    origin_type origin;
    double mean;     ///< Less `origin`.
    double squares;  ///< The sum of the squared distances from the mean.
    double count;
  };

  /// The sums of a run of bytes are exact in an int, so its origin is taken off once, as it closes.
  static constexpr bool exact = std::integral<T> && sizeof(T) == 1;
  /// The squares of doubles may overflow where their mean would not, so doubles are scaled as they are read.
  static constexpr bool scales = std::floating_point<T> && sizeof(T) >= sizeof(double);
  using term = std::conditional_t<exact, int, double>;
  using run_origin = std::conditional_t<exact, int, origin_type>;

  struct state {
    run_origin origin;
    term distances;
    term squares;
  };

  static constexpr bool commutes = true;

  double scale;    ///< A power of two.
  double divisor;  ///< What turns a line's `squares` into its variance.
  double factor;   ///< 1 / `divisor`.

  /// A run's squares are at most `longest_run` times the line's, and those are its length times the variance.
  static variance_fold for_length(index length) {
    const double scale = scales ? std::ldexp(1.0, -(bits_for(length) + bits_for(longest_run)) / 2 - 1) : 1;
    const double divisor = static_cast<double>(length) * scale * scale;
    return {scale, divisor, 1 / divisor};
  }

  WEFT_DEVICE WEFT_INLINE state open(const T& first) const {
    const run_origin origin = read(first);
    const term d = distance(origin, exact ? 0 : origin);  // NaN if the element is not finite.
    return {origin, d, d * d};
  }

  WEFT_DEVICE WEFT_INLINE void add(state& s, const T& x, int /*k*/) const {
    const term d = distance(read(x), exact ? 0 : s.origin);
    s.distances += d;
    s.squares += d * d;
  }

  /// N add()s in float, which is as accurate when distances are taken from the mean of those N.
  template <int N>
    requires(std::same_as<Real, float> && N >= 7)
  WEFT_DEVICE WEFT_INLINE void add_all(state& s, const T* x, int k) const {
    const float total = operator_fold<float, plus>{}.tree<N, float>(x);
    const float centre = convert<float>(convert<T>(total * (1.0F / N)));
    slots<float, N> d;
    float parts[4] = {};
    WEFT_UNROLL
    for (int j = 0; j < N; ++j) {
      d[j] = convert<float>(x[j]) - centre;
      parts[j % 4] += d[j] * d[j];
    }
    const float squares = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    if (!std::same_as<T, __half> && !std::isfinite(squares)) {
      WEFT_UNROLL
      for (int j = 0; j < N; ++j) add(s, x[j], k + j);
      return;
    }
    // A sum of half types is exact unless they differ too much for its rounding to matter.
    const double distances = half_like<T> ? total - N * centre : operator_fold<float, plus>{}.tree<N, float>(d.values);
    const double shift = centre - s.origin;
    const double shifted = distances + N * shift;
    s.distances += shifted;
    s.squares += squares + shift * (distances + shifted);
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
    const auto distances = static_cast<double>(s.distances);
    const auto squares = static_cast<double>(s.squares);
    const double mean = distances * reciprocal(count);
    // Squares that overflowed stay infinite. An infinite element makes them NaN.
    const double spread = squares - (scales && squares == top<double>() ? 0 : distances) * mean;
    return {static_cast<origin_type>(s.origin), mean, spread < 0 ? 0 : spread, static_cast<double>(count)};
  }

  WEFT_DEVICE WEFT_INLINE sum merge(const sum& x, const sum& y) const {
    const double count = x.count + y.count;
    const double gap = distance(y.origin, x.origin) + (y.mean - x.mean);
    const double shift = gap * (y.count * reciprocal(count));
    return {x.origin, x.mean + shift, x.squares + y.squares + gap * shift * x.count, count};
  }

  WEFT_DEVICE WEFT_INLINE double result(const sum& s) const {
    return scales ? s.squares / divisor : s.squares * factor;
  }

 private:
  WEFT_DEVICE WEFT_INLINE run_origin read(const T& x) const {
    if constexpr (scales) {
      return static_cast<double>(x * scale);
    } else {
      return convert<run_origin>(x);
    }
  }

  template <class Value>
  WEFT_DEVICE WEFT_INLINE static std::conditional_t<std::same_as<Value, int>, int, double> distance(Value x,
                                                                                                    Value origin) {
    if constexpr (std::integral<Value> && sizeof(Value) == 8) {
      return real_difference(x, origin);
    } else {
      return x - origin;
    }
  }
};

}  // namespace weft::detail

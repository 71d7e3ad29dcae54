// The fold behind variance, which overflows only if its result does. Every value is taken as its distance from an
// origin near it in the line, so a large mean cancels exactly and before anything is rounded.
#pragma once

#include "weft/detail/device/folds/fold.hpp"

namespace weft::detail {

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

WEFT_DEVICE WEFT_INLINE float reciprocal(float count) {
#ifdef __CUDA_ARCH__
  return __fdividef(1, count);
#else
  return 1 / count;
#endif
}

template <class Origin, class Number>
struct alignas(16) moments {
  Origin origin;
  Number mean;     ///< Less `origin`.
  Number squares;  ///< The sum of the squared distances from the mean.
  Number count;
};

/// A Sum that is still in floats, and scaled. A line of one run goes from this to its variance with no double.
template <class Sum>
struct narrow_moments {
  float origin;
  float mean;
  float squares;
  float count;
  float unscale;

  WEFT_DEVICE WEFT_INLINE operator Sum() const {
    using number = decltype(Sum::mean);
    const number by = unscale;
    return {origin * by, mean * by, squares * by * by, count};
  }
};

/// The Sum of a run of T that comes in batches, worked out in float. Floats lose digits if the origin is far from the
/// mean, so it is the mean of the first batch.
template <class T, class Sum>
struct centred_run {
  using sum = narrow_moments<Sum>;
  struct state {
    float origin;
    float distances;
    float squares;
    float scale;  ///< What elements are multiplied by: 1, unless the squares would overflow.
  };

  static constexpr bool may_overflow = !std::same_as<T, __half>;
  static constexpr float small_scale = 0x1p-70F;

  WEFT_DEVICE WEFT_INLINE state open(const T& first) const {
    const auto origin = convert<float>(first);
    return {origin, 0, origin * 0, 1};  // NaN if the element is not finite.
  }

  /// A run too short for a batch moves its origin to the mean each time that it doubles.
  WEFT_DEVICE WEFT_INLINE void add(state& s, const T& x, int k) const {
    add_all<1>(s, &x, k);
    if ((k & (k + 1)) != 0) return;
    const auto count = static_cast<float>(k + 1);
    const float centre = s.origin + s.distances * reciprocal(count);
    const float shift = centre - s.origin;
    const float distances = s.distances - count * shift;
    s = {centre, distances, s.squares - shift * (s.distances + distances), s.scale};
  }

  template <int N>
  WEFT_DEVICE WEFT_INLINE void add_all(state& s, const T* x, int k) const {
    const state next = with<N>(s, x, k);
    if (!may_overflow || next.squares < 0x1p120F || s.scale != 1) {
      s = next;
    } else {
      s = with<N>(
          {s.origin * small_scale, s.distances * small_scale, s.squares * small_scale * small_scale, small_scale}, x,
          k);
    }
  }

  WEFT_DEVICE WEFT_INLINE sum close(const state& s, int count, index /*position*/) const {
    const float mean = s.distances * reciprocal(static_cast<float>(count));
    const float spread = s.squares - s.distances * mean;
    return {s.origin, mean, spread < 0 ? 0 : spread, static_cast<float>(count),
            may_overflow && s.scale != 1 ? 1 / small_scale : 1};
  }

 private:
  template <int N>
  WEFT_DEVICE WEFT_INLINE static state with(state s, const T* x, int k) {
    constexpr operator_fold<float, plus> adding{};
    slots<float, N> d;
    const auto measure = [&] {
      WEFT_UNROLL
      for (int j = 0; j < N; ++j) d[j] = convert<float>(x[j]) * (may_overflow ? s.scale : 1) - s.origin;
    };
    if (N > 1 && N % 2 == 1 && k == 1) {
      float centre = 0;
      if constexpr (may_overflow) {
        measure();
        centre = s.origin + adding.tree<N, float>(d.values) * (1.0F / (N + 1));
      } else {
        centre = (s.origin + adding.tree<N, float>(x)) * (1.0F / (N + 1));
      }
      const float first = s.origin - centre;
      s = {centre, first, first * first, s.scale};
    }
    measure();
    constexpr int ways = N >= 7 ? 2 : 1;
    float squares[ways] = {};
    WEFT_UNROLL
    for (int j = 0; j < N; ++j) squares[j % ways] += d[j] * d[j];
    s.distances += adding.tree<N, float>(d.values);
    s.squares += adding.tree<ways, float>(squares);
    return s;
  }
};

/// The variance by pairwise updates, for a result of Real. A run that is added one element at a time keeps its first
/// for the origin, and so needs doubles.
template <class T, class Real>
struct variance_fold {
  /// Only the squares of `__half` are sure to fit a float.
  using number = std::conditional_t<std::same_as<T, __half>, Real, double>;
  using origin_type = std::conditional_t<std::integral<T> && sizeof(T) == 8, T, double>;
  using sum = moments<std::conditional_t<std::integral<T>, origin_type, number>, number>;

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
  float narrow_factor;

  /// A run's squares are at most `longest_run` times the line's, and those are its length times the variance.
  static variance_fold for_length(index length, double ddof) {
    const double scale = scales ? std::ldexp(1.0, -(bits_for(length) + bits_for(longest_run)) / 2 - 1) : 1;
    const double divisor = max_of(0.0, static_cast<double>(length) - ddof) * scale * scale;
    return {scale, divisor, 1 / divisor, static_cast<float>(1 / divisor)};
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

  WEFT_DEVICE WEFT_INLINE static centred_run<T, sum> for_batches()
    requires std::same_as<Real, float>
  {
    return {};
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
    const double mean = distances * reciprocal(static_cast<double>(count));
    // Squares that overflowed stay infinite. An infinite element makes them NaN.
    const double spread = squares - (scales && squares == top<double>() ? 0 : distances) * mean;
    return {static_cast<decltype(sum::origin)>(s.origin), static_cast<number>(mean),
            static_cast<number>(spread < 0 ? 0 : spread), static_cast<number>(count)};
  }

  WEFT_DEVICE WEFT_INLINE sum merge(const sum& x, const sum& y) const {
    const number count = x.count + y.count;
    const number gap = distance(y.origin, x.origin) + (y.mean - x.mean);
    const number shift = gap * (y.count * reciprocal(count));
    return {x.origin, x.mean + shift, x.squares + y.squares + gap * shift * x.count, count};
  }

  WEFT_DEVICE WEFT_INLINE float result(const narrow_moments<sum>& s) const {
    return s.squares * narrow_factor * s.unscale * s.unscale;
  }

  WEFT_DEVICE WEFT_INLINE number result(const sum& s) const {
    if constexpr (std::same_as<number, float>) {
      return s.squares * narrow_factor;
    } else {
      return scales ? s.squares / divisor : s.squares * factor;
    }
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
  WEFT_DEVICE WEFT_INLINE static std::conditional_t<std::integral<Value> && sizeof(Value) == 8, double, Value> distance(
      Value x, Value origin) {
    if constexpr (std::integral<Value> && sizeof(Value) == 8) {
      return real_difference(x, origin);
    } else {
      return x - origin;
    }
  }
};

}  // namespace weft::detail

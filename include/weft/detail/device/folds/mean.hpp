// What the statistics share, and the fold behind mean, which overflows only if its result does.
// detail/device/folds/fold.hpp says what a fold is.
#pragma once

#include "weft/detail/device/folds/fold.hpp"

namespace weft::detail {

/// The type of the mean, variance and softmax of T.
template <class T>
using fractional_t = std::conditional_t<std::integral<T>, double, computed_t<T>>;

/// Writes the statistic that a line's sum stands for.
template <class Fold, class Out>
struct store_statistic {
  strided<Out> to;
  Fold fold;

  template <class Total>
  WEFT_DEVICE WEFT_INLINE void operator()(index line, const Total& total) const {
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

}  // namespace weft::detail

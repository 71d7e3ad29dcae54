// What the reductions of ragged lines make of a line's fold. Each is called as `finish(place, total)`, or with no
// arguments for an empty line.
#pragma once

#include "weft/detail/device/folds/extremes.hpp"
#include "weft/detail/device/folds/mean.hpp"
#include "weft/detail/device/folds/softmax.hpp"
#include "weft/detail/device/folds/variance.hpp"
#include "weft/detail/device/ragged/jobs.hpp"

namespace weft::detail {

/// The sink that stores those results.
template <class Finish, class Out>
struct store_finished {
  strided<Out> to;
  Finish finish;

  template <class Total>
  WEFT_DEVICE WEFT_INLINE void operator()(const line_place& at, const Total& total) const {
    to(at.line, at.col) = convert<Out>(finish(at, total));
  }
  WEFT_DEVICE WEFT_INLINE void operator()(const line_place& at) const { to(at.line, at.col) = convert<Out>(finish()); }
};

template <class Sum, class Op>
struct finish_total {
  Sum init;
  operator_fold<Sum, Op> fold;

  WEFT_DEVICE WEFT_INLINE Sum operator()(const line_place& /*at*/, const Sum& total) const {
    return fold.merge(init, total);
  }
  WEFT_DEVICE WEFT_INLINE Sum operator()() const { return init; }
};

template <class Number>
struct finish_mean {
  using real = typename part_of<Number>::type;

  WEFT_DEVICE WEFT_INLINE Number operator()(const line_place& at, const Number& total) const {
    return total / static_cast<real>(at.length);
  }
  WEFT_DEVICE WEFT_INLINE Number operator()(const line_place& at, const typename mean_fold<Number>::sum& total) const {
    return mean_fold<Number>{static_cast<real>(at.length)}.result(total);
  }
  WEFT_DEVICE WEFT_INLINE Number operator()() const { return Number{} * std::numeric_limits<real>::quiet_NaN(); }
};

struct finish_variance {
  double ddof;
  double scale;  ///< That of the fold.

  template <class Moments>
  WEFT_DEVICE WEFT_INLINE double operator()(const line_place& at, const Moments& total) const {
    return total.squares / (max_of(0.0, static_cast<double>(at.length) - ddof) * scale * scale);
  }
  WEFT_DEVICE WEFT_INLINE double operator()() const { return std::numeric_limits<double>::quiet_NaN(); }
};

struct finish_position {
  template <class Extreme>
  WEFT_DEVICE WEFT_INLINE index operator()(const line_place& at, const Extreme& total) const {
    return total.position - at.start;
  }
  WEFT_DEVICE WEFT_INLINE index operator()() const { return -1; }
};

/// The sink of a softmax's first pass.
template <class Real, class Top>
struct store_line_scale {
  store_scale<Real, Top> store;

  WEFT_DEVICE WEFT_INLINE void operator()(const line_place& at, const exponential_sum<Real, Top>& total) const {
    store(at.line, total);
  }
  WEFT_DEVICE WEFT_INLINE void operator()(const line_place& /*at*/) const {}
};

/// Its second pass.
template <class From, class Real, class Top>
struct scaled_by_line {
  From from;
  store_scale<Real, Top> scales;

  WEFT_DEVICE WEFT_INLINE Real operator()(index line, index position) const {
    return scaled_exponential<Real>{}(from(position, 0), scales.tops[line], scales.factors[line]);
  }
};

}  // namespace weft::detail

// The pieces of a reduction that every path shares: its accumulator type, its fold and its source.
#pragma once

#include <type_traits>

#include "weft/core/functors.hpp"
#include "weft/core/jobs.hpp"

namespace weft::detail {

template <class T, class Init, class Op>
constexpr auto accumulator_for() {
  using twin = twin_of<Op>;
  // A signed init may be negative, so it makes a sum of narrow unsigned values signed.
  using total =
      std::conditional_t<std::integral<T> && sizeof(T) < 8 && std::signed_integral<Init>, std::int64_t, sum_t<T>>;
  using base = wider_t<std::conditional_t<std::same_as<typename twin::type, plus>, total, T>, Init>;
  if constexpr (!std::is_void_v<typename twin::argument>) {
    return std::type_identity<wider_t<base, typename twin::argument>>{};
  } else if constexpr (number<base>) {
    return std::type_identity<wider_t<base, result_t<typename twin::type, base, base>>>{};
  } else {
    return std::type_identity<base>{};
  }
}

/// What elements of T are folded in. `init` and the operator's own types may widen it, and never narrow it.
template <class T, class Init, class Op>
using accumulator_t = typename decltype(accumulator_for<T, Init, Op>())::type;

template <class Sum, class Op>
struct operator_fold {
  using sum = Sum;
  static constexpr bool commutes = detail::commutes<Op, Sum>;

  Op op;

  WEFT_DEVICE WEFT_INLINE Sum merge(const Sum& x, const Sum& y) const { return convert<Sum>(op(x, y)); }
};

/// An accessor's elements as Sum.
template <class Sum, class X>
struct converted {
  X x;

  WEFT_DEVICE WEFT_INLINE Sum operator()(index row, index col) const { return convert<Sum>(x(row, col)); }
};

/// Writes the fold of `init` and a total.
template <class Fold>
struct store_after_init {
  using sum = typename Fold::sum;

  sum* result;
  sum init;
  Fold fold;

  WEFT_DEVICE void operator()(index line, const sum& total) const { result[line] = fold.merge(init, total); }
};

}  // namespace weft::detail

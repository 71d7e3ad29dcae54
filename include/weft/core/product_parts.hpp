// The two ends of a product that every path shares: one term of a sum, and storing a finished sum.
#pragma once

#include "weft/core/jobs.hpp"
#include "weft/core/product_types.hpp"

namespace weft::detail {

template <class A, class B, class C, class Ring>
auto arithmetic_of(const product_job<A, B, C, Ring>& job) {
  return product_rules<Ring, typename A::value_type, typename B::value_type>::template arithmetic<C>(job.ring);
}

/// `s` with the product of two operands' elements added.
template <class Arithmetic, class X, class Y>
WEFT_DEVICE WEFT_INLINE auto add_term(const Arithmetic& math, const typename Arithmetic::sum& s, const X& a,
                                      const Y& b) {
  return math.step(s, math.template enter<typename Arithmetic::left>(a),
                   math.template enter<typename Arithmetic::right>(b));
}

/// Stores a finished sum in `c`, after what is there if `adds`. Otherwise `c` is not read.
template <class Arithmetic, class C>
WEFT_DEVICE WEFT_INLINE void store_sum(const Arithmetic& math, const typename Arithmetic::sum& s, bool adds, C& c) {
  c = math.template leave<C>(adds ? math.merge(math.resume(c), s) : s);
}

}  // namespace weft::detail

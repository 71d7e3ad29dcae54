// What every path of a product shares: the terms of a sum, and storing a finished sum.
#pragma once

#include "weft/detail/device/jobs.hpp"
#include "weft/detail/device/products/rules.hpp"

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

/// The sum for element (`i`, `j`), by one thread.
template <class Arithmetic, class A, class B>
WEFT_DEVICE typename Arithmetic::sum sum_of_terms(const Arithmetic& math, const A& a, const B& b, index i, index j,
                                                  index k) {
  constexpr index slice = 256;  // Slices are summed apart, which keeps a long float sum accurate.
  auto total = math.zero();
  for (index first = 0; first < k; first += slice) {
    auto part = math.zero();
    const index end = min_of(k, first + slice);
    for (index p = first; p < end; ++p) part = add_term(math, part, a(i, p), b(p, j));
    total = math.merge(total, part);
  }
  return total;
}

/// Stores a finished sum in `c`, after what is there if `adds`. Otherwise `c` is not read.
template <class Arithmetic, class C>
WEFT_DEVICE WEFT_INLINE void store_sum(const Arithmetic& math, const typename Arithmetic::sum& s, bool adds, C& c) {
  c = math.template leave<C>(adds ? math.merge(math.resume(c), s) : s);
}

}  // namespace weft::detail

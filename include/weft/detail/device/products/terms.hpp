// The parts of a product that every path shares: its shape, the terms of a sum, and storing a finished sum.
#pragma once

#include <type_traits>

#include "weft/detail/device/jobs.hpp"
#include "weft/core/operand.hpp"
#include "weft/detail/device/products/rules.hpp"

namespace weft::detail {

/// What stands in a semiring's place. Functors match too, so that passing one gets a message that says what to do.
template <class Ring>
concept ring_argument = std::is_class_v<Ring> && !operand<Ring> && !policy<Ring>;

/// The shape of the product of `a` and `b`. Throws shape_error if there is none.
inline extent product_extent(const char* name, extent a, extent b) {
  require_shapes(a.cols == (b.rank == 1 ? b.cols : b.rows), name, {"a", a}, {"b", b},
                 b.rank == 1 ? "a's columns must equal b's length" : "a's columns must equal b's rows");
  return b.rank == 1 ? vector_extent(a.rows) : extent{a.rows, b.cols};
}

/// A vector as one column, and a matrix as it is.
template <int Rank, class X>
auto as_columns(const X& x) {
  if constexpr (Rank == 1) {
    return transposed(x);
  } else {
    return x;
  }
}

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

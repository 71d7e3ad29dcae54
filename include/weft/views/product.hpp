// views::product. algorithms/product_views.hpp says how each algorithm reads one.
#pragma once

#include <utility>

#include "weft/core/operand.hpp"
#include "weft/core/product_parts.hpp"

namespace weft {
namespace detail {

template <class A, class B, class Ring>
struct product_access {
  using rules = product_rules<Ring, typename A::value_type, typename B::value_type>;
  using value_type = typename rules::result;
  using arithmetic = decltype(rules::template arithmetic<value_type>(std::declval<Ring>()));

  A a;
  B b;
  product_shape shape;
  Ring ring;
  arithmetic math;

  /// One element by itself, for iterators. Weft's own algorithms never ask for it.
  WEFT_DEVICE value_type operator()(index row, index col) const {
    return math.template leave<value_type>(sum_of_terms(math, a, b, row, col, shape.k));
  }

  template <class Visit>
  void walk(extent /*shape*/, placement where, Visit& visit) const {
    a.walk({shape.m, shape.k}, where.moved(), visit);
    b.walk({shape.k, shape.n}, where.moved(), visit);
    show_functor(ring, visit);
  }
};

/// Throws shape_error if the product has too many elements to count, and value_error if its type does not suit `ring`.
template <class A, class B, class Ring>
auto product_of(const char* call, const A& a, const B& b, product_shape shape, const Ring& ring) {
  using access = product_access<A, B, Ring>;
  using value = typename access::value_type;
  require_possible(call, {shape.m, shape.n});
  require_suitable<value>(call, ring);
  return access{a, b, shape, ring, access::rules::template arithmetic<value>(ring)};
}

}  // namespace detail

namespace views {

/// What matmul() would return for these arguments, computed by the algorithm that reads it.
/// Throws shape_error unless `a` is m x k and `b` is k x n or a vector of k.
template <operand A, operand B, detail::ring_argument Ring = plus_times>
auto product(A&& a, B&& b, const Ring& ring = {}) {
  using namespace detail;
  static_assert(rank_of<A> == 2, "weft: a product's first operand must be a matrix; use as_matrix on a vector");
  constexpr int rank = rank_of<B>;
  const extent shape = product_extent("product", extent_of(a), extent_of(b));
  const auto left = to_input(std::forward<A>(a));
  const auto right = to_input(std::forward<B>(b));
  const auto access = as_columns<rank>(product_of("product", left.access(), as_columns<rank>(right.access()),
                                                  {left.rows(), rank == 1 ? 1 : shape.cols, left.cols()}, ring));
  return view<rank, std::remove_const_t<decltype(access)>>(access, shape, share(left.owner(), right.owner()));
}

}  // namespace views
}  // namespace weft

// views::product. algorithms/product_views.hpp says how each algorithm reads one.
#pragma once

#include <utility>

#include "weft/core/metrics.hpp"
#include "weft/core/operand.hpp"
#include "weft/detail/device/products/terms.hpp"
#include "weft/detail/device/products/values.hpp"

namespace weft {
namespace detail {

template <class A, class B, class Ring, class Value>
struct product_access {
  using value_type = Value;
  using left_type = typename A::value_type;
  using right_type = typename B::value_type;
  using arithmetic = decltype(view_arithmetic<left_type, right_type, Value>(std::declval<Ring>()));

  static constexpr bool wraps = wrapping_product<Ring, left_type, right_type>;
  template <class Out>
  static constexpr bool converts_in_job = detail::converts_in_job<Ring, left_type, right_type, Value, Out>();

  A a;
  B b;
  product_shape shape;
  Ring ring;
  arithmetic math;

  /// One element by itself, for iterators. Weft's own algorithms never ask for it.
  WEFT_DEVICE value_type operator()(index row, index col) const {
    return math.template leave<value_type>(sum_of_terms(math, a, b, row, col, shape.k));
  }

  /// The same product of other operands, which have the same element types.
  template <class Left, class Right>
  product_access<Left, Right, Ring, Value> with(const Left& left, const Right& right, product_shape other) const {
    return {left, right, other, ring, math};
  }

  template <class Visit>
  void walk(extent /*shape*/, placement where, Visit& visit) const {
    a.walk({shape.m, shape.k}, where.moved(), visit);
    b.walk({shape.k, shape.n}, where.moved(), visit);
    show_functor(ring, visit);
    if constexpr (checks_range<arithmetic, Value>) math.faults.walk(visit);
  }
};

/// The product with elements of T, or of the default type if T is void.
/// Throws shape_error if it has too many elements to count, and value_error if its type does not suit `ring`.
template <class T, class A, class B, class Ring>
auto product_of(const char* call, const A& a, const B& b, product_shape shape, const Ring& ring) {
  using left = typename A::value_type;
  using right = typename B::value_type;
  using value = std::conditional_t<std::is_void_v<T>, default_value_t<Ring, left, right>, T>;
  using sum = computed_for_t<typename product_rules<Ring, left, right>::result, value>;
  require_possible(call, {shape.m, shape.n});
  require_suitable<value>(call, ring);
  if constexpr (std::integral<sum> && number<value> && !std::integral<value> && !named_metric<Ring>) {
    return product_of<value>(call, a, b, shape, in_double<Ring>{ring});
  } else {
    return product_access<A, B, Ring, value>{a, b, shape, ring, view_arithmetic<left, right, value>(ring)};
  }
}

}  // namespace detail

namespace views {

/// The product that matmul() computes, left to the algorithm that reads it. It is summed in T, or in the operands' type
/// if that is wider, and has elements of T. By default, sums of integers have 64 bits and half types give float.
/// Throws shape_error unless `a` is m x k and `b` is k x n or a vector of k.
template <class T = void, operand A, operand B, detail::ring_argument Ring = plus_times>
auto product(A&& a, B&& b, const Ring& ring = {}) {
  using namespace detail;
  static_assert(rank_of<A> == 2, "weft: a product's first operand must be a matrix; use as_matrix on a vector");
  constexpr int rank = rank_of<B>;
  const extent shape = product_extent("product", extent_of(a), extent_of(b));
  const auto left = to_input(std::forward<A>(a));
  const auto right = to_input(std::forward<B>(b));
  const auto access = as_columns<rank>(product_of<T>("product", left.access(), as_columns<rank>(right.access()),
                                                     {left.rows(), rank == 1 ? 1 : shape.cols, left.cols()}, ring));
  return view<rank, std::remove_const_t<decltype(access)>>(access, shape, share(left.owner(), right.owner()));
}

}  // namespace views
}  // namespace weft

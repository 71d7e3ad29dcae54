// views::product. docs/pairwise.md says how each algorithm reads one.
#pragma once

#include <utility>

#include "weft/core/metrics.hpp"
#include "weft/core/numbers.hpp"
#include "weft/core/operand.hpp"
#include "weft/detail/device/access/product.hpp"
#include "weft/detail/device/products/terms.hpp"
#include "weft/detail/device/products/values.hpp"
#include "weft/detail/dispatch/products/checks.hpp"

namespace weft {
namespace detail {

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

// Finding a product beneath a tree of transforms, and computing the tree's element from the product's.
#pragma once

#include "weft/detail/device/access/flattened.hpp"
#include "weft/detail/device/access/oriented.hpp"

namespace weft::detail {

/// How many of the accessors beneath the transforms of an oriented X are of each kind.
template <class X>
struct leaves {
  static constexpr int varying = 1;
  static constexpr int with_products = holds_product<X> ? 1 : 0;
};
template <class T>
struct leaves<constant_access<T>> {
  static constexpr int varying = 0;
  static constexpr int with_products = 0;
};
template <class F, class... Xs>
struct leaves<mapped_access<F, Xs...>> {
  static constexpr int varying = (leaves<Xs>::varying + ...);
  static constexpr int with_products = (leaves<Xs>::with_products + ...);
};

/// `x` with `change(leaf)` in place of each accessor beneath its transforms.
template <class X, class Change>
auto with_leaves(const X& x, const Change& change) {
  if constexpr (is_mapped<X>) {
    return rebuilt(x, {}, [&](const auto& operand) { return with_leaves(operand.access, change); });
  } else {
    return change(x);
  }
}

template <class X, class... Rest>
const auto& first_with_product(const list<child<X>, Rest...>& children) {
  if constexpr (holds_product<X>) {
    return children.first.access;
  } else {
    return first_with_product(children.rest);
  }
}

/// The first accessor beneath the transforms of `x` that holds a product.
template <class X>
const auto& product_leaf(const X& x) {
  if constexpr (is_mapped<X>) {
    return product_leaf(first_with_product(x.children({})));
  } else {
    return x;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }
}

/// What that accessor orients.
template <class X>
using product_leaf_t = decltype(product_leaf(std::declval<const X&>()).x);

/// Each element of X follows from the element of one product at the same place.
template <class X>
concept transforms_product = leaves<X>::with_products == 1 && is_product<product_leaf_t<X>>;

/// X is a flattened view that holds a product, beneath transforms that read nothing else.
template <class X>
concept flattens_product = leaves<X>::varying == 1 && is_flattened<product_leaf_t<X>>;

/// Such an X as the matrix that was flattened.
template <flattens_product X>
auto unflattened(const X& x) {
  return with_leaves(x, []<class Leaf>(const Leaf& leaf) {
    if constexpr (holds_product<Leaf>) {
      return oriented(leaf.x.x, false);
    } else {
      return leaf;
    }
  });
}

/// Gives one element of an accessor that transforms a product, from the `known` element of that product.
template <class Known>
struct element_given {
  Known known;
  index row;
  index col;

  template <class X>
  WEFT_DEVICE WEFT_INLINE typename X::value_type of(const X& x) const {
    if constexpr (!holds_product<X>) {
      return x(row, col);
    } else if constexpr (is_mapped<X>) {
      return apply<typename X::value_type>(x.f, x.xs);
    } else {
      return known;
    }
  }

  template <class Result, class F, class... Xs, class... Values>
  WEFT_DEVICE WEFT_INLINE Result apply(const F& f, const list<Xs...>& xs, const Values&... values) const {
    if constexpr (sizeof...(Xs) == 0) {
      return f(values...);
    } else {
      return apply<Result>(f, xs.rest, values..., of(xs.first));
    }
  }
};

}  // namespace weft::detail

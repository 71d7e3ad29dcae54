// Finding a product beneath a tree of transforms, and computing the tree's element from the product's.
#pragma once

#include "weft/detail/device/access/oriented.hpp"
#include "weft/views/product.hpp"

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
  return change(x);
}

template <class Change, class... Xs, class... Done>
auto with_leaves(const access_list<Xs...>& xs, const Change& change, const Done&... done) {
  if constexpr (sizeof...(Xs) == 0) {
    return list_of(done...);
  } else {
    return with_leaves(xs.rest, change, done..., with_leaves(xs.first, change));
  }
}

template <class F, class... Xs, class Change>
auto with_leaves(const mapped_access<F, Xs...>& x, const Change& change) {
  const auto mapping = [&]<class... Ys>(const access_list<Ys...>& ys) { return mapped_access<F, Ys...>{ys, x.f}; };
  return mapping(with_leaves(x.xs, change));
}

/// The first accessor beneath the transforms of `x` that holds a product.
template <class X>
const auto& product_leaf(const X& x) {
  if constexpr (requires { x.xs; }) {
    return product_leaf(x.xs);
  } else if constexpr (!requires { x.rest; }) {
    return x;  // NOLINT(bugprone-return-const-ref-from-parameter)
  } else if constexpr (holds_product<decltype(x.first)>) {
    return product_leaf(x.first);
  } else {
    return product_leaf(x.rest);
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
    } else if constexpr (requires { x.xs; }) {
      return apply<typename X::value_type>(x.f, x.xs);
    } else {
      return known;
    }
  }

  template <class Result, class F, class... Xs, class... Values>
  WEFT_DEVICE WEFT_INLINE Result apply(const F& f, const access_list<Xs...>& xs, const Values&... values) const {
    if constexpr (sizeof...(Xs) == 0) {
      return f(values...);
    } else {
      return apply<Result>(f, xs.rest, values..., of(xs.first));
    }
  }
};

}  // namespace weft::detail

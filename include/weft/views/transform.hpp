// views::transform and views::zip_transform.
#pragma once

#include <utility>

#include "weft/core/functors.hpp"
#include "weft/core/operand.hpp"

namespace weft {
namespace detail {

/// Accessors side by side. std::tuple would do, but is not trivially copyable.
template <class... Xs>
struct access_list {
  template <class F, class... Values>
  WEFT_DEVICE WEFT_INLINE auto apply(const F& f, index /*row*/, index /*col*/, const Values&... values) const {
    return f(values...);
  }

  template <class Visit>
  void walk(extent /*shape*/, placement /*where*/, Visit& /*visit*/) const {}
};

template <class X, class... Rest>
struct access_list<X, Rest...> {
  X first;
  access_list<Rest...> rest;

  template <class F, class... Values>
  WEFT_DEVICE WEFT_INLINE auto apply(const F& f, index row, index col, const Values&... values) const {
    return rest.apply(f, row, col, values..., first(row, col));
  }

  template <class Visit>
  void walk(extent shape, placement where, Visit& visit) const {
    first.walk(shape, where, visit);
    rest.walk(shape, where, visit);
  }
};

inline access_list<> list_of() { return {}; }

template <class X, class... Rest>
access_list<X, Rest...> list_of(const X& first, const Rest&... rest) {
  return {first, list_of(rest...)};
}

/// F of the elements that several accessors have at one position.
template <class F, class... Xs>
struct mapped_access {
  using value_type = result_t<F, typename Xs::value_type...>;

  access_list<Xs...> xs;
  F f;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const { return xs.apply(f, row, col); }

  template <class Visit>
  void walk(extent shape, placement where, Visit& visit) const {
    xs.walk(shape, where, visit);
    show_functor(f, visit);
  }
};

/// The view of `f` over input views of one shape. `call` names the caller in errors.
template <class F, class First, class... Rest>
auto zip_views([[maybe_unused]] const char* call, const F& f, const First& first, const Rest&... rest) {
  static_assert(((Rest::rank == First::rank) && ...),
                "weft: a vector and a matrix cannot be zipped; use views::repeat_rows or views::repeat_cols");
  (require_same_shape(call, {"the first operand", first.shape()}, {"another", rest.shape()}), ...);
  auto op = named_for<typename First::value_type, typename Rest::value_type...>(f);
  using access = mapped_access<decltype(op), typename First::access_type, typename Rest::access_type...>;
  return view<First::rank, access>({list_of(first.access(), rest.access()...), op}, first.shape(),
                                   share(first.owner(), rest.owner()...));
}

struct pass_the_functor_then_the_inputs {};

}  // namespace detail

namespace views {

template <class Advice = detail::pass_the_functor_then_the_inputs>
void zip_transform(...) = delete;

/// `f(x, y, ...)` of the elements at each position. Throws shape_error unless the shapes match.
template <class F, operand X, operand... Rest>
auto zip_transform(F f, X&& x, Rest&&... rest) {
  return detail::zip_views("zip_transform", f, detail::to_input(std::forward<X>(x)),
                           detail::to_input(std::forward<Rest>(rest))...);
}

/// `f` of each element.
template <operand X, class F>
auto transform(X&& x, F f) {
  return views::zip_transform(f, std::forward<X>(x));
}

template <class F>
struct transform_step {
  F f;

  template <operand X>
  friend auto operator|(X&& x, const transform_step& step) {
    return views::transform(std::forward<X>(x), step.f);
  }
};

/// The right side of `x | views::transform(f)`.
template <class F>
transform_step<F> transform(F f) {
  return {f};
}

}  // namespace views
}  // namespace weft

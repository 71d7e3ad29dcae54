// views::transform and views::zip_transform.
#pragma once

#include <utility>

#include "weft/core/functors.hpp"
#include "weft/core/operand.hpp"
#include "weft/detail/device/access/constant.hpp"
#include "weft/detail/device/access/mapped.hpp"
#include "weft/detail/device/twins.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft {
namespace detail {

/// An operand as an input, and a scalar as a view of rank 0.
template <class X>
auto to_zipped(X&& x) {
  if constexpr (operand<X>) {
    return to_input(std::forward<X>(x));
  } else if constexpr (requires { (&x).get(); }) {  // An element of a Thrust vector is a reference, and is read now.
    return to_zipped(static_cast<typename std::remove_cvref_t<X>::value_type>(x));
  } else {
    return view<0, constant_access<std::remove_cvref_t<X>>>({x}, {1, 1}, {}, {true, true});
  }
}

template <class F, class... Views>
auto zip_views(const char* call, const F& f, const Views&... views) {
  constexpr int rank = (Views::rank | ...);
  static_assert(rank != 3, "weft: a vector beside a matrix must say which way it lies; write as_row(v) or as_col(v)");
  const auto [shape, stretches] = common_extent(call, {{views.shape(), views.stretches()}...});
  auto op = named_for<typename Views::value_type...>(f);
  using access = mapped_access<decltype(op), typename Views::access_type...>;
  return view<rank, access>({list_of(views.access()...), op}, shape, share(views.owner()...), stretches);
}

/// The view of `f` over operands and scalars. `call` names the caller in errors.
template <class F, class... Xs>
auto zip(const char* call, const F& f, Xs&&... xs) {
  return zip_views(call, f, to_zipped(std::forward<Xs>(xs))...);
}

struct pass_the_functor_then_the_inputs {};

}  // namespace detail
namespace views {

template <class Advice = detail::pass_the_functor_then_the_inputs>
void zip_transform(...) = delete;

/// `f(x, y, ...)` of the elements at each position. Any but one may be a scalar. Throws shape_error unless the shapes
/// match.
template <detail::parameter F, class... Xs>
  requires(operand<Xs> || ...)
auto zip_transform(F f, Xs&&... xs) {
  return detail::zip("zip_transform", f, std::forward<Xs>(xs)...);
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

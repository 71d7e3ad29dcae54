// views::transform and views::zip_transform.
#pragma once

#include <utility>

#include "weft/core/functors.hpp"
#include "weft/core/operand.hpp"
#include "weft/detail/device/access/mapped.hpp"
#include "weft/detail/device/twins.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft {
namespace detail {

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

// What an algorithm accepts, and how each such thing becomes a view.
#pragma once

#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include "weft/core/policy.hpp"
#include "weft/core/view.hpp"
#include "weft/detail/runtime/faults.hpp"
#include "weft/detail/runtime/memory.hpp"

namespace weft {
namespace detail {

/// Weft's containers and views.
template <class X>
concept own_operand = requires(const std::remove_cvref_t<X>& x) { x.as_view().access(); };

/// thrust::device_vector and its like, known by their members because Thrust's headers take seconds to include.
template <class X>
concept thrust_vector = requires(std::remove_cvref_t<X>& v) {
  typename std::remove_cvref_t<X>::allocator_type;
  requires std::is_pointer_v<decltype(v.data().get())>;
  v.size();
};

template <class X>
concept device_operand = own_operand<X> || thrust_vector<X>;

template <class X>
concept host_range = !device_operand<X> && requires(std::remove_cvref_t<X>& x) { std::begin(x); };

template <class... Xs>
concept any_operand = (device_operand<Xs> || ...);

/// What can stand in a functor's place.
template <class X>
concept parameter = !policy<X> && !device_operand<X>;

/// Each algorithm has a deleted `name(...)`, whose error shows this name. It is chosen only when no other overload can
/// be, and unlike a static_assert it leaves type traits true.
struct pass_policy_then_inputs_then_output_then_parameters {};

/// Defines the form with no policy of each overload of `name` whose first input satisfies Concept.
#define WEFT_DEFINE_DEFAULT_POLICY(name, Concept)       \
  template <Concept X, class... Rest>                   \
  [[nodiscard]] auto name(const X& x, Rest&&... rest) { \
    return weft::name(automatic, x, rest...);           \
  }

}  // namespace detail

/// A container or view. Host ranges match too, so that passing one gets a message that says what to do.
template <class X>
concept operand = detail::device_operand<X> || detail::host_range<X>;

namespace detail {

template <thrust_vector V>
auto borrow_thrust_vector(V& v, std::shared_ptr<const void> owner) {
  using element = std::remove_pointer_t<decltype(v.data().get())>;
  const auto size = static_cast<index>(v.size());
  if (size > 0) require_reachable("a Thrust vector", v.data().get());
  return view<1, strided<element>>({v.data().get(), size, 1}, vector_extent(size),
                                   {std::move(owner), range_of(v.data().get(), v.size() * sizeof(element))});
}

/// `x` as a view, which takes over `x` if it is a temporary container.
template <operand X>
auto to_view(X&& x) {
  static_assert(device_operand<X>, "weft: this operand is in host memory; copy it with weft::to_device first");
  if constexpr (own_operand<X>) {
    return std::forward<X>(x).as_view();
  } else if constexpr (thrust_vector<X> && std::is_lvalue_reference_v<X>) {
    return borrow_thrust_vector(x, {});
  } else if constexpr (thrust_vector<X>) {
    // Thrust frees with cudaFree, which waits for the work that reads the vector.
    auto kept = std::make_shared<std::remove_cvref_t<X>>(std::forward<X>(x));
    return borrow_thrust_vector(*kept, kept);
  }
}

template <class X>
using view_t = decltype(to_view(std::declval<X>()));

template <class X>
extent extent_of(const X& x) {
  return to_view(x).shape();
}

/// `x` as a view that is only read.
template <operand X>
auto to_input(X&& x) {
  const auto v = to_view(std::forward<X>(x));
  auto access = read_only(v.access());
  report_faults_here(access, v.shape());
  return view<decltype(v)::rank, decltype(access)>(std::move(access), v.shape(), v.owner(), v.stretches());
}

template <class X>
using input_access_t = typename decltype(to_input(std::declval<X>()))::access_type;

/// `x` as a view that is written.
template <operand X>
auto to_output(X& x) {
  static_assert(
      writable_access<typename view_t<X&>::access_type>,
      "weft: this output is read-only; after the inputs, pass a container that is not const, or a writable view");
  return to_view(x);
}

}  // namespace detail

/// The element type of a container or view.
template <operand X>
using value_t = typename detail::view_t<X&>::value_type;

/// 1 for a vector and 2 for a matrix.
template <operand X>
inline constexpr int rank_of = detail::view_t<X&>::rank;

template <class X>
concept vector_like = detail::device_operand<X> && rank_of<X> == 1;

template <class X>
concept matrix_like = detail::device_operand<X> && rank_of<X> == 2;

}  // namespace weft

// weft::get and weft::set: one element to or from the host. Each is a round trip, so a loop of them is slow.
#pragma once

#include "weft/algorithms/fill.hpp"
#include "weft/detail/dispatch/reduction.hpp"
#include "weft/detail/runtime/parameters.hpp"
#include "weft/views/slice.hpp"

namespace weft {
namespace detail {

/// That element of `x`, as a vector of one.
template <class View>
auto element_at(const char* call, const View& x, index row, index col) {
  require_element(call, x.shape(), row, col);
  const auto one = sliced(x, {{row, 1, 1}, {col, 1, 1}});
  return view<1, typename decltype(one)::access_type>(one.access(), {1, 1}, one.owner());
}

template <policy P, class View>
auto get_element(const P& policy, const View& x, index row, index col) {
  const auto from = element_at("get", x, row, col);
  return reduced<typename View::value_type>("get", policy, from, [&](call& caller, const auto& to) {
    copy_elements<P::choice>(caller, read_only(from.access()), to.access(), to.shape());
  });
}

}  // namespace detail

// Each throws value_error if there is no such element. With a policy, `get` waits for its stream alone, and `set` is
// queued there. Without one, each waits for all the work that Weft has queued, and is complete when it returns.

template <policy P, vector_like V>
[[nodiscard]] value_t<V> get(const P& policy, const V& v, index i) {
  return detail::get_element(policy, detail::to_input(v), 0, i);
}

template <policy P, matrix_like M>
[[nodiscard]] value_t<M> get(const P& policy, const M& m, index i, index j) {
  return detail::get_element(policy, detail::to_input(m), i, j);
}

template <detail::device_operand X, std::integral... At>
  requires(sizeof...(At) == rank_of<X>)
[[nodiscard]] value_t<X> get(const X& x, At... at) {
  synchronize();
  return weft::get(automatic, x, static_cast<index>(at)...);
}

template <policy P, vector_like V, class T = value_t<V>>
void set(const P& policy, V&& v, index i, const T& value) {
  weft::fill(policy, detail::element_at("set", detail::to_output(v), 0, i), value);
}

template <policy P, matrix_like M, class T = value_t<M>>
void set(const P& policy, M&& m, index i, index j, const T& value) {
  weft::fill(policy, detail::element_at("set", detail::to_output(m), i, j), value);
}

template <vector_like V, class T = value_t<V>>
void set(V&& v, index i, const T& value) {
  synchronize();
  weft::set(automatic, v, i, value);
  synchronize();
}

template <matrix_like M, class T = value_t<M>>
void set(M&& m, index i, index j, const T& value) {
  synchronize();
  weft::set(automatic, m, i, j, value);
  synchronize();
}

}  // namespace weft

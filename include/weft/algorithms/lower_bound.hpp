// weft::lower_bound.
#pragma once

#include "weft/detail/device/comparisons.hpp"
#include "weft/detail/dispatch/choose_search.hpp"
#include "weft/detail/dispatch/comparators.hpp"
#include "weft/detail/dispatch/products/stored.hpp"
#include "weft/detail/dispatch/result.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/library/lower_bound.hpp"
#endif

namespace weft {
namespace detail {

/// `less` and `greater` on numbers put NaN where sort() does.
template <class A, class B, class Comp>
auto search_order(const Comp& comp) {
  if constexpr (real_number<A> && real_number<B> && direction_of<Comp, A> != 0) {
    return in_sorted_order<direction_of<Comp, A>>{};
  } else {
    static_assert(std::is_constructible_v<bool, result_t<Comp, A, B>>, "weft: a comparator must return a bool");
    return comp;
  }
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void lower_bound(...) = delete;

/// Writes, for each of `values`, how many elements of `sorted` come before it. `sorted` must be in the order of `comp`;
/// if it is not, the results are unspecified positions. Throws shape_error unless `out` has the shape of `values`.
template <policy P, operand Sorted, operand Values, operand Out, detail::parameter Comp = std::less<>>
void lower_bound(const P& policy, const Sorted& sorted, const Values& values, Out&& out, Comp comp = {}) {
  using namespace detail;
  static_assert(rank_of<Sorted> == 1, "weft: lower_bound searches a vector; use views::row or views::flatten");
  const auto among = to_input(sorted);
  const auto wanted = to_input(values);
  call caller("lower_bound", policy, {among.shape(), wanted.shape()});
  require_same_shape("lower_bound", {"values", wanted.shape()}, {"the output", extent_of(out)});
  require_room_for_positions<value_t<Out>>("lower_bound", among.size() + 1);
  auto less = search_order<value_t<Sorted>, value_t<Values>>(comp);
  const auto write = [&](const strided<index>& to) {
    if (among.size() == 0) return copy_elements<P::choice>(caller, constant_access<index>{0}, to, wanted.shape());
    part_reader<P::choice, input_access_t<Sorted>, input_access_t<Values>> reader(caller);
    auto haystack = reader.whole(among.access(), among.shape());
    auto from = reader.whole(wanted.access(), wanted.shape());
    const extent shape =
        is_flat(from, wanted.shape()) && is_flat(to, wanted.shape()) ? vector_extent(wanted.size()) : wanted.shape();
    run<P::choice>(caller, lower_bound_job<decltype(haystack), decltype(from), decltype(less)>{haystack, among.size(),
                                                                                               from, to, shape, less});
  };
  write_as<P::choice, index>(caller, to_output(out), reads::anywhere, write, among, wanted, comp);
}

/// Returns the positions, in the shape of `values`.
template <policy P, operand Sorted, operand Values, detail::parameter Comp = std::less<>>
  requires(!operand<Comp>)
[[nodiscard]] auto lower_bound(const P& policy, const Sorted& sorted, const Values& values, Comp comp = {}) {
  return detail::returned<index, rank_of<Values>>("lower_bound", policy, detail::extent_of(values), [&](auto& out) {
    weft::lower_bound(policy, sorted, values, out, comp);
  });
}

template <operand Sorted, operand Values, operand Out, detail::parameter Comp = std::less<>>
void lower_bound(const Sorted& sorted, const Values& values, Out&& out, Comp comp = {}) {
  weft::lower_bound(automatic, sorted, values, out, comp);
}

template <operand Sorted, operand Values, detail::parameter Comp = std::less<>>
  requires(!operand<Comp>)
[[nodiscard]] auto lower_bound(const Sorted& sorted, const Values& values, Comp comp = {}) {
  return weft::lower_bound(automatic, sorted, values, comp);
}

}  // namespace weft

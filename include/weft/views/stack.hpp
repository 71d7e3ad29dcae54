// views::concat, views::vstack and views::hstack. The elements have the common type of the operands'.
#pragma once

#include <utility>

#include "weft/detail/device/access/stacked.hpp"
#include "weft/views/maths.hpp"

namespace weft {
namespace detail {

enum class stacking : std::uint8_t { down, across };

template <int Rank, class First, class... Rest>
auto stacked([[maybe_unused]] const char* call, [[maybe_unused]] stacking way, const First& first,
             const Rest&... rest) {
  const extent a = first.shape();
  if constexpr (sizeof...(Rest) == 0) {
    return view<Rank, typename First::access_type>(first.access(), a, first.owner());
  } else {
    const bool down = way == stacking::down;
    (require_shapes(down ? a.cols == rest.shape().cols : a.rows == rest.shape().rows, call, {"one operand", a},
                    {"another", rest.shape()}, down ? "they must have as many columns" : "they must have as many rows"),
     ...);
    const auto second = stacked<Rank>(call, way, rest...);
    const extent b = second.shape();
    const auto sum = [](index x, index y) { return x + min_of(y, largest<index> - x); };
    const extent shape = down ? extent{sum(a.rows, b.rows), a.cols, Rank} : extent{a.rows, sum(a.cols, b.cols), Rank};
    return view<Rank, stacked_access<typename First::access_type, typename decltype(second)::access_type>>(
        {first.access(), second.access(), a, b, down ? a.rows : 0, down ? 0 : a.cols}, require_possible(call, shape),
        share(first.owner(), second.owner()));
  }
}

template <int Rank, class... Xs>
auto stack(const char* call, stacking way, Xs&&... xs) {
  return stacked<Rank>(call, way, views::cast<common_element_t<value_t<Xs>...>>(std::forward<Xs>(xs))...);
}

}  // namespace detail
namespace views {

/// Vectors end to end.
template <operand... Vs>
auto concat(Vs&&... vs) {
  static_assert(((rank_of<Vs> == 1) && ...), "weft: concat needs vectors; for matrices use vstack or hstack");
  return detail::stack<1>("concat", detail::stacking::across, std::forward<Vs>(vs)...);
}

/// Matrices above each other. A vector is one row. Throws shape_error unless all have as many columns.
template <operand... Ms>
auto vstack(Ms&&... ms) {
  return detail::stack<2>("vstack", detail::stacking::down, std::forward<Ms>(ms)...);
}

/// Matrices beside each other. Throws shape_error unless all have as many rows.
template <operand... Ms>
auto hstack(Ms&&... ms) {
  static_assert(((rank_of<Ms> == 2) && ...), "weft: hstack needs matrices; use as_col on a vector, or concat");
  return detail::stack<2>("hstack", detail::stacking::across, std::forward<Ms>(ms)...);
}

}  // namespace views
}  // namespace weft

// Random views. An element follows from the seed and its row-major position alone, so a view has no state.
#pragma once

#include <cstdint>

#include "weft/core/view.hpp"
#include "weft/detail/device/access/random.hpp"
#include "weft/detail/runtime/parameters.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft {
namespace detail {

/// Any integer, and nothing that would be rounded to one.
struct integer_bound {
  template <class T>
    requires std::integral<T> || one_of<T, __int128_t, __uint128_t>
  integer_bound(T n) : value(n) {}

  __int128_t value;
};

template <int Rank, class Distribution>
view<Rank, random_access<Distribution>> random_view(const char* call, extent shape, const Distribution& draw,
                                                    std::uint64_t seed) {
  return {{draw, seed, shape.cols}, require_possible(call, shape)};
}

template <class T>
uniform_integers<T> integers_between(__int128_t low, __int128_t high) {
  require_integer_range(low, high, smallest<T>, largest<T>);
  return {static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(high - low)};
}

}  // namespace detail
namespace views {

/// Evenly spread over [0, 1), with the same bits on every card and back end.
template <detail::floating T = float>
auto uniform(index n, std::uint64_t seed) {
  return detail::random_view<1>("uniform", detail::vector_extent(n), detail::uniform_reals<T>{}, seed);
}

template <detail::floating T = float>
auto uniform(index rows, index cols, std::uint64_t seed) {
  return detail::random_view<2>("uniform", {rows, cols}, detail::uniform_reals<T>{}, seed);
}

/// With mean 0 and variance 1. Back ends may differ by rounding.
template <detail::floating T = float>
auto normal(index n, std::uint64_t seed) {
  return detail::random_view<1>("normal", detail::vector_extent(n), detail::normal_reals<T>{}, seed);
}

template <detail::floating T = float>
auto normal(index rows, index cols, std::uint64_t seed) {
  return detail::random_view<2>("normal", {rows, cols}, detail::normal_reals<T>{}, seed);
}

/// Evenly spread over [`low`, `high`), with the same bits everywhere. Throws value_error if that is empty, or if T does
/// not hold it.
template <std::integral T = index>
auto integers(index n, detail::integer_bound low, detail::integer_bound high, std::uint64_t seed) {
  return detail::random_view<1>("integers", detail::vector_extent(n),
                                detail::integers_between<T>(low.value, high.value), seed);
}

template <std::integral T = index>
auto integers(index rows, index cols, detail::integer_bound low, detail::integer_bound high, std::uint64_t seed) {
  return detail::random_view<2>("integers", {rows, cols}, detail::integers_between<T>(low.value, high.value), seed);
}

}  // namespace views
}  // namespace weft

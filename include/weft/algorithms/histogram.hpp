// weft::histogram.
#pragma once

#include "weft/detail/device/bins.hpp"
#include "weft/detail/dispatch/count_bins.hpp"
#include "weft/detail/dispatch/result.hpp"
#include "weft/detail/runtime/parameters.hpp"
#include "weft/views/reshape.hpp"
#include "weft/views/transform.hpp"

namespace weft {
namespace detail {

template <class T>
auto bins_for(index count, double low, double high) {
  return equal_bins<std::conditional_t<std::same_as<computed_t<T>, float>, float, double>>(count, low, high,
                                                                                           std::integral<T>);
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void histogram(...) = delete;

/// Counts the elements of `x` in each of `bins` equal bins from `low` to `high`. A bin holds its lower edge, and the
/// last holds `high` too. Other elements, and NaN, are left out. Throws value_error unless there is a bin and the range
/// is finite and rises, and shape_error unless `out` has an element for each bin.
template <policy P, operand X, operand Out>
void histogram(const P& policy, const X& x, Out&& out, index bins, double low, double high) {
  using namespace detail;
  static_assert(real_number<value_t<X>>, "weft: histogram needs real numbers");
  const auto from = views::transform(views::flatten(x), bins_for<value_t<X>>(bins, low, high));
  call caller("histogram", policy, {extent_of(x)});
  write_counts<P::choice>(caller, from, from, to_output(out), bins);
}

template <policy P, operand X>
[[nodiscard]] vector<index> histogram(const P& policy, const X& x, index bins, double low, double high) {
  const int count = detail::bins_for<value_t<X>>(bins, low, high).count;
  return detail::returned<index, 1>("histogram", policy, detail::vector_extent(count),
                                    [&](auto& out) { weft::histogram(policy, x, out, bins, low, high); });
}

template <operand X, operand Out>
void histogram(const X& x, Out&& out, index bins, double low, double high) {
  weft::histogram(automatic, x, out, bins, low, high);
}

template <operand X>
[[nodiscard]] vector<index> histogram(const X& x, index bins, double low, double high) {
  return weft::histogram(automatic, x, bins, low, high);
}

}  // namespace weft

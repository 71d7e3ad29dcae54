// weft::histogram.
#pragma once

#include "weft/custom/search/count.hpp"
#include "weft/detail/device/bins.hpp"
#include "weft/detail/dispatch/products/stored.hpp"
#include "weft/detail/dispatch/result.hpp"
#include "weft/detail/runtime/parameters.hpp"
#include "weft/library/primitives.hpp"
#include "weft/views/reshape.hpp"
#include "weft/views/transform.hpp"

namespace weft {
namespace detail {

template <class T>
auto bins_for(index count, double low, double high) {
  return equal_bins<std::conditional_t<std::same_as<computed_t<T>, float>, float, double>>(count, low, high,
                                                                                           std::integral<T>);
}

template <choice Choice, class Bins>
void count_all(call& caller, const Bins& bins, index length, index* counts, int count) {
  constexpr bool stores_bins = Choice == choice::library || (Choice == choice::automatic && !on_gpu);
  caller.clear(counts, static_cast<std::size_t>(count) * sizeof(index));
  part_reader<Choice, Bins> reader(caller);
  reader.for_each_part(length, !stores_bins ? length : (on_gpu ? 1 << 26 : 1 << 16), [&](const area& where) {
    auto part = reader.part(bins, vector_extent(length), where);
    if constexpr (stores_bins) {
      if (count <= most_library_bins) {
        const scratch<int> stored(caller, where.shape.cols);
        copy_elements<Choice>(caller, part, strided<int>{stored.data(), 0, 1}, where.shape);
        return count_bins(caller, stored.data(), static_cast<int>(where.shape.cols), counts, count);
      }
    }
    run_custom(caller, count_job<decltype(part)>{part, where.shape.cols, counts, count});
  });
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
  const auto to = to_output(out);
  call caller("histogram", policy, {extent_of(x)});
  require_same_shape("histogram", {"the result", vector_extent(bins)}, {"the output", to.shape()});
  require_room_for_positions<value_t<Out>>("histogram", from.size() + 1);
  const auto write = [&](const strided<index>& counts) {
    const scratch<index> dense(caller, counts.col_stride == 1 ? 0 : bins);
    count_all<P::choice>(caller, from.access(), from.size(), counts.col_stride == 1 ? counts.data : dense.data(),
                         static_cast<int>(bins));
    if (counts.col_stride != 1)
      copy_elements<P::choice>(caller, strided<const index>{dense.data(), bins, 1}, counts, to.shape());
  };
  write_as<P::choice, index>(caller, to, reads::anywhere, write, from);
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

// weft::bincount.
#pragma once

#include "weft/detail/device/ragged/keys.hpp"
#include "weft/detail/dispatch/count_bins.hpp"
#include "weft/detail/dispatch/result.hpp"
#include "weft/detail/runtime/parameters.hpp"
#include "weft/views/generate.hpp"
#include "weft/views/reshape.hpp"
#include "weft/views/transform.hpp"

namespace weft {

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void bincount(...) = delete;

/// Counts how often each key from 0 up to `count` is among `keys`. Any other key follows the rule for indices.
/// Throws shape_error unless `out` has `count` elements, and value_error if those are 2^31 or more.
template <policy P, operand Keys, operand Out>
void bincount(const P& policy, const Keys& keys, Out&& out, index count) {
  using namespace detail;
  static_assert(std::integral<value_t<Keys>>, "weft: bincount needs integer keys; for other numbers use histogram");
  const auto from = to_input(views::flatten(keys));
  call caller("bincount", policy, {extent_of(keys)});
  require_bin_count(count, from.size());
  const key_check<int> check{static_cast<int>(count), kind_for<value_t<Keys>>(fault_kind::counted_key)};
  write_counts<P::choice>(caller, views::zip_transform(check, from, views::iota(from.size())), from, to_output(out),
                          count);
}

template <policy P, operand Keys>
[[nodiscard]] vector<index> bincount(const P& policy, const Keys& keys, index count) {
  detail::require_bin_count(count, detail::extent_of(keys).size());
  return detail::returned<index, 1>("bincount", policy, detail::vector_extent(count),
                                    [&](auto& out) { weft::bincount(policy, keys, out, count); });
}

template <operand Keys, operand Out>
void bincount(const Keys& keys, Out&& out, index count) {
  weft::bincount(automatic, keys, out, count);
}

template <operand Keys>
[[nodiscard]] vector<index> bincount(const Keys& keys, index count) {
  return weft::bincount(automatic, keys, count);
}

}  // namespace weft

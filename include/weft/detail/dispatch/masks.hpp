// Predicates and truth values as views of bool.
#pragma once

#include "weft/detail/device/comparisons.hpp"
#include "weft/views/lines.hpp"
#include "weft/views/transform.hpp"

namespace weft::detail {

/// Whether each element of `x`, which may be lines, passes `pred`.
template <lines_or_operand X, class Pred = truth>
auto tested(const X& x, const Pred& pred = {}) {
  if constexpr (!std::same_as<Pred, truth>) {
    return tested(with_base(x, [&](const auto& base) { return views::transform(base, pred); }));
  } else if constexpr (std::same_as<element_t<X>, bool>) {
    return with_base(x, [](const auto& base) { return to_input(base); });
  } else {
    return with_base(x, [](const auto& base) { return views::transform(base, truth{}); });
  }
}

}  // namespace weft::detail

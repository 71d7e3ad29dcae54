// views::generate and views::iota: elements computed from their position.
#pragma once

#include "weft/core/functors.hpp"
#include "weft/core/view.hpp"
#include "weft/detail/device/access/generated.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft::views {

/// The matrix whose element (i, j) is `f(i, j)`.
template <class F>
view<2, detail::generated_access<F>> generate(index rows, index cols, F f) {
  return {{f}, detail::require_possible("generate", {rows, cols})};
}

/// The vector 0, 1, ..., n - 1, of type `index`.
inline view<1, detail::generated_access<detail::column_number>> iota(index n) {
  return {{}, detail::require_possible("iota", detail::vector_extent(n))};
}

}  // namespace weft::views

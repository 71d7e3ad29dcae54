// views::generate and views::iota: elements computed from their position.
#pragma once

#include "weft/core/functors.hpp"
#include "weft/core/view.hpp"

namespace weft {
namespace detail {

template <class F>
struct generated_access {
  using value_type = result_t<F, index, index>;

  F f;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const { return f(row, col); }

  template <class Visit>
  void walk(extent /*shape*/, placement where, Visit& visit) const {
    visit(region{}, where);
    show_functor(f, visit);
  }
};

struct column_number {
  WEFT_HOST_DEVICE index operator()(index /*row*/, index col) const { return col; }
};

}  // namespace detail

namespace views {

/// The matrix whose element (i, j) is `f(i, j)`.
template <class F>
view<2, detail::generated_access<F>> generate(index rows, index cols, F f) {
  return {{f}, detail::require_possible("generate", {rows, cols})};
}

/// The vector 0, 1, ..., n - 1, of type `index`.
inline view<1, detail::generated_access<detail::column_number>> iota(index n) {
  return {{}, detail::require_possible("iota", detail::vector_extent(n))};
}

}  // namespace views
}  // namespace weft

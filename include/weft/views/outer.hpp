// views::outer.
#pragma once

#include <utility>

#include "weft/views/repeat.hpp"
#include "weft/views/transform.hpp"

namespace weft::views {

/// The matrix whose element (i, j) is `op(a[i], b[j])`.
template <operand A, operand B, class Op>
auto outer(A&& a, B&& b, Op op) {
  static_assert(rank_of<A> == 1 && rank_of<B> == 1, "weft: outer needs two vectors; use views::flatten on a matrix");
  const detail::extent shape =
      detail::require_possible("outer", {detail::extent_of(a).size(), detail::extent_of(b).size()});
  return views::zip_transform(op, views::repeat_cols(std::forward<A>(a), shape.cols),
                              views::repeat_rows(std::forward<B>(b), shape.rows));
}

}  // namespace weft::views

// The accessor of views::shift.
#pragma once

#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/device/edges.hpp"

namespace weft::detail {

template <class X, class Edge>
struct shifted_access {
  using value_type = typename X::value_type;
  static constexpr bool reads_patches = detail::reads_patches<X>;

  X x;
  extent inner;
  index down;  ///< At most the number of rows either way; `across` likewise.
  index across;
  Edge edge;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const {
    return read_with_edge<value_type>(x, inner, edge, row + down, col + across);
  }

  template <class Patch, class Use>
  WEFT_DEVICE WEFT_INLINE bool locate(Patch part, const Use& use) const {
    part.row += down;
    part.col += across;
    if constexpr (std::same_as<Edge, wrap_t>) {
      part.row = brought_inside<Edge>(part.row, inner.rows);
      part.col = brought_inside<Edge>(part.col, inner.cols);
    }
    return part.lies_within(inner) && located(x, part, use);
  }

  child_list<X> children(extent /*shape*/) const { return {{x, inner, placement::moved()}, {}}; }

  template <class Y>
  shifted_access<Y, Edge> with_children(const Y& y) const {
    return {y, inner, down, across, edge};
  }

  const Edge& functor() const { return edge; }
};

}  // namespace weft::detail

// The accessor of views::take.
#pragma once

#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/device/fault_reporter.hpp"

namespace weft::detail {

/// Elements of each line of X, chosen by the indices. For Rank 1, index j chooses in line j.
template <int Rank, class X, class Indices>
struct taken_access {
  using value_type = typename X::value_type;

  X x;
  Indices indices;
  extent inner;
  extent outer;
  bool of_columns;
  fault_reporter faults{};

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const {
    const index line = Rank == 1 || of_columns ? col : row;
    const index chosen = faults.checked(indices(row, col), fault_kind::taken, row * outer.cols + col,
                                        of_columns ? inner.rows : inner.cols);
    return x(of_columns ? chosen : line, of_columns ? line : chosen);
  }

  child_list<X, Indices> children(extent /*shape*/) const {
    return list_of(child<X>{x, inner, placement::moved()}, child<Indices>{indices, outer, placement::moved()});
  }

  template <class Y, class Others>
  taken_access<Rank, Y, Others> with_children(const Y& y, const Others& others) const {
    return {y, others, inner, outer, of_columns};
  }

  const fault_reporter& reporter() const { return faults; }
};

}  // namespace weft::detail

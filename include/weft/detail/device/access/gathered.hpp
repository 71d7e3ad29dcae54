// The accessor of views::gather.
#pragma once

#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/device/fault_reporter.hpp"

namespace weft::detail {

/// Chosen rows of a matrix, or chosen elements of a vector.
template <int Rank, class X, class Indices>
struct gathered_access {
  using value_type = typename X::value_type;

  X x;
  Indices indices;
  extent inner;
  index count;
  fault_reporter faults{};

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const {
    if constexpr (Rank == 2) {
      return x(checked(row, inner.rows), col);
    } else {
      return x(0, checked(col, inner.cols));
    }
  }

  /// The index at `position`. One that is out of range is reported, and 0 stands in for it.
  WEFT_DEVICE WEFT_INLINE index checked(index position, index limit) const {
    constexpr fault_kind kind =
        std::is_signed_v<typename Indices::value_type>
            ? (Rank == 2 ? fault_kind::gathered_row : fault_kind::gathered_element)
            : (Rank == 2 ? fault_kind::gathered_row_unsigned : fault_kind::gathered_element_unsigned);
    const auto chosen = static_cast<index>(indices(0, position));
    const bool outside = static_cast<std::uint64_t>(chosen) >= static_cast<std::uint64_t>(limit);
    faults.report_if(outside, kind, chosen, position, limit);
    return outside ? 0 : chosen;
  }

  child_list<X, Indices> children(extent /*shape*/) const {
    return list_of(child<X>{x, inner, placement::moved()},
                   child<Indices>{indices, vector_extent(count), placement::moved()});
  }

  template <class Y, class Others>
  gathered_access<Rank, Y, Others> with_children(const Y& y, const Others& others) const {
    return {y, others, inner, count};
  }

  const fault_reporter& reporter() const { return faults; }
};

}  // namespace weft::detail

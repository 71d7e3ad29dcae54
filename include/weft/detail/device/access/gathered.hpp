// The accessor of views::gather.
#pragma once

#include "weft/detail/device/access/strided.hpp"
#include "weft/detail/device/fault_reporter.hpp"
#include "weft/detail/device/slots.hpp"

namespace weft::detail {

/// Chosen rows of a matrix, or chosen elements of a vector.
template <int Rank, class X, class Indices>
struct gathered_access {
  using value_type = typename X::value_type;
  static constexpr bool reads_patches = Rank == 2 && is_strided<X>;

  X x;
  Indices indices;
  extent inner;
  index count;
  fault_reporter faults{};

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const {
    if constexpr (Rank == 2) {
      return x(faults.checked(indices(0, row), fault_kind::gathered_row, row, inner.rows), col);
    } else {
      return x(0, faults.checked(indices(0, col), fault_kind::gathered_element, col, inner.cols));
    }
  }

  /// Reads all the indices first, and then each pack in one access if it can. A short patch repeats its last pack.
  template <class Block, class Patch, class Packs>
  WEFT_DEVICE WEFT_INLINE void read(Block& block, const Patch& part, Packs& packs) const {
    constexpr std::size_t bytes = Patch::pack * sizeof(value_type);
    slots<typename Indices::value_type, Patch::packs> chosen;
    slots<const value_type*, Patch::packs> firsts;
    const auto row_of = [&](int p) { return part.row + min_of(p, part.count - 1) * part.row_step; };
    WEFT_UNROLL
    for (int p = 0; p < Patch::packs; ++p) chosen[p] = indices(0, row_of(p));
    std::uintptr_t addresses = 0;
    WEFT_UNROLL
    for (int p = 0; p < Patch::packs; ++p) {
      firsts[p] = &x(faults.checked(chosen[p], fault_kind::gathered_row, row_of(p), inner.rows),
                     part.col + min_of(p, part.count - 1) * part.col_step);
      addresses |= reinterpret_cast<std::uintptr_t>(firsts[p]);
    }
    if constexpr (Patch::pack > 1 && per_16_bytes<value_type> >= Patch::pack) {
      if (x.col_stride == 1 && addresses % bytes == 0) {
        WEFT_UNROLL
        for (int p = 0; p < Patch::packs; ++p) packs[p].load(block, firsts[p]);
        return;
      }
    }
    WEFT_UNROLL
    for (int p = 0; p < Patch::packs; ++p) packs[p].set([&](int j) { return firsts[p][j * x.col_stride]; });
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

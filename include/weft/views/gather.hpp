// views::gather.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "weft/containers/transfers.hpp"
#include "weft/core/errors.hpp"
#include "weft/detail/runtime/faults.hpp"

namespace weft {
namespace detail {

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

  template <class Visit>
  void walk(extent /*shape*/, placement where, Visit& visit) const {
    x.walk(inner, where.moved(), visit);
    indices.walk(vector_extent(count), where.moved(), visit);
    faults.walk(visit);
  }
};

template <int Rank, class X, class Indices>
inline constexpr bool holds_product<gathered_access<Rank, X, Indices>> = holds_product<X> || holds_product<Indices>;

}  // namespace detail

namespace views {

/// The rows of `m` that `indices` names, in that order; for a vector, its elements. An index is checked as it is read:
/// one out of range is a value_error from that call if it waits, and otherwise from the next to_host or synchronize.
template <operand M, operand Indices>
auto gather(M&& m, Indices&& indices) {
  static_assert(rank_of<Indices> == 1 && std::integral<value_t<Indices>> && !std::same_as<value_t<Indices>, bool>,
                "weft: gather needs a vector of integer indices");
  constexpr int rank = rank_of<M>;
  const detail::extent inner = detail::extent_of(m);
  if ((rank == 2 ? inner.rows : inner.cols) == 0 && detail::extent_of(indices).size() > 0) {
    throw value_error("gather: there is nothing for an index to choose in " + detail::to_string(inner));
  }
  const auto from = detail::to_input(std::forward<M>(m));
  const auto chosen = detail::to_input(std::forward<Indices>(indices));
  const auto shape = rank == 2 ? detail::extent{chosen.size(), inner.cols} : detail::vector_extent(chosen.size());
  using access = detail::gathered_access<rank, detail::input_access_t<M>, detail::input_access_t<Indices>>;
  return view<rank, access>({from.access(), chosen.access(), inner, chosen.size()},
                            detail::require_possible("gather", shape), detail::share(from.owner(), chosen.owner()));
}

}  // namespace views
}  // namespace weft

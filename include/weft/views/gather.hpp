// views::gather.
#pragma once

#include <string>
#include <utility>

#include "weft/containers/transfers.hpp"
#include "weft/core/errors.hpp"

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

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const {
    if constexpr (Rank == 2) {
      return x(static_cast<index>(indices(0, row)), col);
    } else {
      return x(0, static_cast<index>(indices(0, col)));
    }
  }

  template <class Visit>
  void walk(extent /*shape*/, placement where, Visit& visit) const {
    x.walk(inner, where.moved(), visit);
    indices.walk(vector_extent(count), where.moved(), visit);
  }
};

template <int Rank, class X, class Indices>
inline constexpr bool holds_product<gathered_access<Rank, X, Indices>> = holds_product<X> || holds_product<Indices>;

template <operand Indices>
void require_indices_below(const Indices& indices, index limit, const char* of_what) {
  index position = 0;
  for (const auto chosen : to_host(indices)) {
    if (std::cmp_less(+chosen, 0) || std::cmp_greater_equal(+chosen, limit)) {
      throw value_error("gather: index " + std::to_string(chosen) + " at position " + std::to_string(position) +
                        " is outside the " + std::to_string(limit) + " " + of_what);
    }
    ++position;
  }
}

}  // namespace detail

namespace views {

/// The rows of `m` that `indices` names, in that order; for a vector, its elements. Reads the indices now, and throws
/// value_error if one is out of range. They must stay in range while the view is used.
template <operand M, operand Indices>
auto gather(M&& m, Indices&& indices) {
  static_assert(rank_of<Indices> == 1 && std::integral<value_t<Indices>> && !std::same_as<value_t<Indices>, bool>,
                "weft: gather needs a vector of integer indices");
  constexpr int rank = rank_of<M>;
  const detail::extent inner = detail::extent_of(m);
  detail::require_indices_below(indices, rank == 2 ? inner.rows : inner.cols, rank == 2 ? "rows" : "elements");
  const auto from = detail::to_input(std::forward<M>(m));
  const auto chosen = detail::to_input(std::forward<Indices>(indices));
  const auto shape = rank == 2 ? detail::extent{chosen.size(), inner.cols} : detail::vector_extent(chosen.size());
  using access = detail::gathered_access<rank, detail::input_access_t<M>, detail::input_access_t<Indices>>;
  return view<rank, access>({from.access(), chosen.access(), inner, chosen.size()},
                            detail::require_possible("gather", shape), detail::share(from.owner(), chosen.owner()));
}

}  // namespace views
}  // namespace weft

// views::gather.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "weft/containers/transfers.hpp"
#include "weft/core/errors.hpp"
#include "weft/detail/device/access/gathered.hpp"
#include "weft/detail/runtime/faults.hpp"

namespace weft::views {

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

}  // namespace weft::views

// views::gather.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "weft/containers/transfers.hpp"
#include "weft/core/errors.hpp"
#include "weft/detail/device/access/gathered.hpp"
#include "weft/detail/runtime/faults.hpp"
#include "weft/detail/runtime/parameters.hpp"
#include "weft/views/reshape.hpp"

namespace weft {
namespace detail {

template <class T>
concept index_type = std::integral<T> && !std::same_as<T, bool>;

}  // namespace detail
namespace views {

/// The rows of `m` that `indices` names, in that order; for a vector, its elements, in the shape of `indices`. An index
/// is checked as it is read: one out of range is a value_error from that call if it waits, and otherwise from the next
/// to_host or synchronize.
template <operand M, operand Indices>
auto gather(M&& m, Indices&& indices) {
  static_assert(detail::index_type<value_t<Indices>>, "weft: gather needs integer indices; for a mask use copy_if");
  constexpr int rank = rank_of<M>;
  if constexpr (rank_of<Indices> == 2) {
    static_assert(rank == 1, "weft: a matrix of indices chooses from a vector; use views::take or views::flatten");
    const detail::extent shape = detail::extent_of(indices);
    return as_matrix(views::gather(std::forward<M>(m), views::flatten(std::forward<Indices>(indices))), shape.rows,
                     shape.cols);
  } else {
    const detail::extent inner = detail::extent_of(m);
    detail::require_choice("gather", rank == 2 ? inner.rows : inner.cols, detail::extent_of(indices).size(), inner);
    const auto from = detail::to_input(std::forward<M>(m));
    const auto chosen = detail::to_input(std::forward<Indices>(indices));
    const auto shape = rank == 2 ? detail::extent{chosen.size(), inner.cols} : detail::vector_extent(chosen.size());
    using access = detail::gathered_access<rank, detail::input_access_t<M>, detail::input_access_t<Indices>>;
    return view<rank, access>({from.access(), chosen.access(), inner, chosen.size()},
                              detail::require_possible("gather", shape), detail::share(from.owner(), chosen.owner()));
  }
}

}  // namespace views
}  // namespace weft

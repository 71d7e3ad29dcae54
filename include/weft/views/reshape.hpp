// views::flatten and as_matrix: the same elements in row-major order, at the other rank.
#pragma once

#include <utility>

#include "weft/containers/storage.hpp"
#include "weft/detail/device/access/flattened.hpp"
#include "weft/detail/dispatch/remap.hpp"

namespace weft {
namespace views {

/// The rows of `m` end to end, as a vector. Writable where `m` is.
template <operand M>
auto flatten(M&& m) {
  const auto from = detail::to_view(std::forward<M>(m));
  using access = typename decltype(from)::access_type;
  const detail::extent line = detail::vector_extent(from.size());
  if constexpr (rank_of<M> == 1 || detail::container<M>) {
    return view<1, access>(from.access(), line, from.owner());
  } else {
    return view<1, detail::flattened_access<access>>(detail::flattened(from.access(), from.shape()), line,
                                                     from.owner());
  }
}

}  // namespace views

/// A vector seen as a row-major matrix. Writable where `v` is. Throws shape_error unless the sizes agree.
template <operand V>
auto as_matrix(V&& v, index rows, index cols) {
  static_assert(rank_of<V> == 1, "weft: as_matrix needs a vector; use views::flatten on a matrix");
  const detail::extent shape = detail::require_possible("as_matrix", {rows, cols});
  const detail::extent given = detail::extent_of(v);
  detail::require_shapes(given.size() == shape.size(), "as_matrix", {"the vector", given}, {"the matrix", shape},
                         "they must hold as many elements");
  return detail::remap<2>(detail::to_view(std::forward<V>(v)), shape, {.origin{}, .down{0, cols}, .across{0, 1}});
}

}  // namespace weft

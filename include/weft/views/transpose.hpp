// views::transpose.
#pragma once

#include <utility>

#include "weft/core/operand.hpp"
#include "weft/detail/device/access/transposed.hpp"

namespace weft::views {

/// `m` with rows and columns exchanged. Writable where `m` is.
template <operand M>
auto transpose(M&& m) {
  static_assert(rank_of<M> == 2, "weft: transpose needs a matrix; use as_matrix on a vector");
  const auto from = detail::to_view(std::forward<M>(m));
  auto access = detail::transposed(from.access());
  return view<2, decltype(access)>(access, from.shape().transposed(), from.owner(),
                                   {from.stretches().across, from.stretches().down});
}

}  // namespace weft::views

// views::take.
#pragma once

#include <utility>

#include "weft/detail/device/access/taken.hpp"
#include "weft/detail/dispatch/products/selection.hpp"
#include "weft/views/lines.hpp"
#include "weft/views/reshape.hpp"

namespace weft {
namespace detail {

template <class View, class Indices>
auto taken(const View& from, const Indices& chosen, bool of_columns) {
  using access = taken_access<Indices::rank, typename View::access_type, typename Indices::access_type>;
  return view<Indices::rank, access>({from.access(), chosen.access(), from.shape(), chosen.shape(), of_columns},
                                     chosen.shape(), share(from.owner(), chosen.owner()));
}

}  // namespace detail
namespace views {

/// Chosen elements of each line, in the shape of `indices`. Of rows these are `m(i, indices[i])` or
/// `m(i, indices(i, j))`, and of columns `m(indices[j], j)` or `m(indices(i, j), j)`. An index is checked as gather's
/// is. Throws shape_error unless there are indices for each line.
template <class View, operand Indices>
auto take(const lines<View>& from, Indices&& indices) {
  using namespace detail;
  static_assert(index_type<value_t<Indices>>, "weft: take needs integer indices");
  const auto m = to_input(from.base());
  const auto chosen = to_input(std::forward<Indices>(indices));
  const index served = rank_of<Indices> == 1 || from.are_columns() ? chosen.shape().cols : chosen.shape().rows;
  require_shapes(served == from.size(), "take", {"the matrix", m.shape()}, {"indices", chosen.shape()},
                 from.are_columns() ? "each column needs its own" : "each row needs its own");
  require_choice("take", from.length(), chosen.size(), m.shape());
  if constexpr (reaches_product<typename View::access_type>) {
    // A gather computes only the products that it chooses.
    const auto positions = views::generate(m.rows(), m.cols(), row_major_position{m.cols()});
    return views::gather(views::flatten(m), taken(positions, chosen, from.are_columns()));
  } else {
    return taken(m, chosen, from.are_columns());
  }
}

}  // namespace views
}  // namespace weft

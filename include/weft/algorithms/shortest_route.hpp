// weft::shortest_route.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include "weft/algorithms/copy.hpp"
#include "weft/containers/transfers.hpp"
#include "weft/core/errors.hpp"
#include "weft/detail/device/bounds.hpp"
#include "weft/detail/device/fixed_point.hpp"
#include "weft/detail/dispatch/graphs/route_search.hpp"
#include "weft/views/submatrix.hpp"

namespace weft {

/// The nodes of a shortest path, `from` and `to` included, or none if there is no path. `distances` must be
/// `closure(weights, min_plus{})`. It searches on the host, and fetches the rows that it needs as to_host does.
/// Throws shape_error unless both are square and of one shape, and value_error if a node is not in the graph
/// or the distance is NaN.
template <operand Weights, operand Distances>
[[nodiscard]] std::vector<index> shortest_route(const Weights& weights, const Distances& distances, index from,
                                                index to) {
  using namespace detail;
  static_assert(rank_of<Weights> == 2 && rank_of<Distances> == 2,
                "weft: shortest_route needs two square matrices; use as_matrix on a vector");
  const named_range range("shortest_route");
  const extent shape = extent_of(weights);
  require_shapes(shape.rows == shape.cols && shape == extent_of(distances), "shortest_route", {"weights", shape},
                 {"distances", extent_of(distances)}, "both must be square, and of one shape");
  require_index("shortest_route", from, shape.rows);
  require_index("shortest_route", to, shape.rows);
  const auto remaining = lengths_on_host(views::col(distances, to));
  const route_length distance = remaining[static_cast<std::size_t>(from)];
  if (distance == no_route) return {};
  if (std::isnan(distance)) throw value_error("shortest_route: the distance between these nodes is NaN");
  return search_route(static_cast<std::size_t>(from), static_cast<std::size_t>(to), remaining,
                      with_rounding<value_t<Distances>>(distance),
                      [&](index node) { return lengths_on_host(views::row(weights, node)); });
}

}  // namespace weft

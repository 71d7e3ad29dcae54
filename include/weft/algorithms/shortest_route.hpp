// weft::shortest_route.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "weft/algorithms/copy.hpp"
#include "weft/containers/transfers.hpp"
#include "weft/core/bounds.hpp"
#include "weft/core/errors.hpp"
#include "weft/views/submatrix.hpp"

namespace weft {
namespace detail {

using route_length = long double;  // Holds any 64-bit integer.
inline constexpr route_length no_route = std::numeric_limits<route_length>::infinity();

template <operand X>
std::vector<route_length> lengths_on_host(const X& line) {
  using wide = computed_t<value_t<X>>;
  std::vector<route_length> lengths;
  for (const auto element : to_host(line)) {
    const auto length = static_cast<wide>(element);
    if (is_nan(length)) throw value_error("shortest_route: a weight or a distance is NaN");
    lengths.push_back(length == infinity<wide> ? no_route : static_cast<route_length>(length));
  }
  return lengths;
}

/// A* search, whose estimates `remaining` are exact. Following the best edge from each node would not do: it can go
/// round a cycle of length 0 for ever.
inline std::vector<index> search_route(std::size_t from, std::size_t to, const std::vector<route_length>& remaining,
                                       const std::function<std::vector<route_length>(index)>& edges_from) {
  std::vector<route_length> so_far(remaining.size(), no_route);
  std::vector<std::size_t> previous(remaining.size());
  std::vector<bool> visited(remaining.size());
  using candidate = std::pair<route_length, std::size_t>;
  std::priority_queue<candidate, std::vector<candidate>, std::greater<>> frontier;
  so_far[from] = 0;
  frontier.emplace(remaining[from], from);
  while (!frontier.empty() && frontier.top().second != to) {
    const std::size_t node = frontier.top().second;
    frontier.pop();
    if (visited[node]) continue;
    visited[node] = true;
    const auto edges = edges_from(static_cast<index>(node));
    for (std::size_t next = 0; next < edges.size(); ++next) {
      if (visited[next] || remaining[next] == no_route || so_far[node] + edges[next] >= so_far[next]) continue;
      so_far[next] = so_far[node] + edges[next];
      previous[next] = node;
      frontier.emplace(so_far[next] + remaining[next], next);
    }
  }
  if (frontier.empty()) throw value_error("shortest_route: the distances are not the closure of these weights");
  std::vector<index> route{static_cast<index>(to)};
  for (std::size_t node = to; node != from; node = previous[node]) route.push_back(static_cast<index>(previous[node]));
  std::reverse(route.begin(), route.end());
  return route;
}

}  // namespace detail

/// The nodes of a shortest path, `from` and `to` included, or none if there is no path. `distances` must be
/// `closure(weights, min_plus{})`. It searches on the host, and fetches the rows that it needs as to_host does.
/// Throws shape_error unless both are square and of one shape, and value_error if a node is not in the graph.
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
  if (remaining[static_cast<std::size_t>(from)] == no_route) return {};
  return search_route(static_cast<std::size_t>(from), static_cast<std::size_t>(to), remaining,
                      [&](index node) { return lengths_on_host(views::row(weights, node)); });
}

}  // namespace weft

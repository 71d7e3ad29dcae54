// The search on the host behind shortest_route.
#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "weft/containers/transfers.hpp"
#include "weft/core/errors.hpp"
#include "weft/core/numbers.hpp"
#include "weft/detail/device/fixed_point.hpp"
#include "weft/detail/device/numbers.hpp"

namespace weft::detail {

using route_length = long double;  // Holds any 64-bit integer.
inline constexpr route_length no_route = std::numeric_limits<route_length>::infinity();

template <operand X>
std::vector<route_length> lengths_on_host(const X& line) {
  using wide = computed_t<value_t<X>>;
  std::vector<route_length> lengths;
  for (const auto element : to_host(line)) {
    const auto length = static_cast<wide>(element);
    lengths.push_back(length == infinity<wide> ? no_route : static_cast<route_length>(length));
  }
  return lengths;
}

/// A sum of weights with no rounding, so that going round a cycle of length 0 never seems to gain.
class exact_length {
 public:
  exact_length() = default;

  /// `x` is a double or a 64-bit integer. Minus infinity becomes a number far below any sum of doubles.
  explicit exact_length(route_length x) {
    if (std::isinf(x)) {
      units_ = -units::shifted(1, std::numeric_limits<double>::max_exponent + 32 - unit);
    } else {
      const auto leading = static_cast<double>(x);
      units_ = units::of(leading, unit) + units::of(static_cast<double>(x - leading), unit);
    }
  }

  exact_length operator+(exact_length other) const {
    other.units_ = other.units_ + units_;
    return other;
  }
  bool operator<(const exact_length& other) const { return units_ < other.units_; }
  route_length rounded() const { return units_.rounded<route_length>(unit); }

 private:
  using units = fixed_point<words_for_any_double>;
  static constexpr int unit = std::numeric_limits<double>::min_exponent - std::numeric_limits<double>::digits;

  units units_{};
};

/// Whether `x + y` exceeds `z` by more than rounding can explain. It spares most edges an exact sum.
inline bool surely_exceeds(route_length x, route_length y, route_length z) {
  return x + y - z > 4 * std::numeric_limits<route_length>::epsilon() * (std::abs(x) + std::abs(y) + std::abs(z));
}

/// A* search, with the `remaining` distances as its estimates. Following the best edge from each node would not do: it
/// can go round a cycle of length 0 for ever. The estimates may be rounded, so a node is searched again if a shorter
/// way to it turns up, and the search goes on until it has a route no longer than `enough` or has tried them all.
inline std::vector<index> search_route(std::size_t from, std::size_t to, const std::vector<route_length>& remaining,
                                       route_length enough,
                                       const std::function<std::vector<route_length>(index)>& edges_from) {
  struct way {
    exact_length length;
    route_length rounded;
    std::size_t previous;
    std::size_t steps;
    bool is_found;
    bool is_searched;
  };
  const auto require_closure = [](bool holds) {
    if (!holds) throw value_error("shortest_route: the distances are not the closure of these weights");
  };
  const std::size_t nodes = remaining.size();
  std::vector<way> best(nodes);
  using candidate = std::pair<route_length, std::size_t>;
  std::priority_queue<candidate, std::vector<candidate>, std::greater<>> frontier;
  best[from].is_found = true;
  frontier.emplace(remaining[from], from);
  const exact_length goal(enough);
  while (!frontier.empty()) {
    const std::size_t node = frontier.top().second;
    frontier.pop();
    way& here = best[node];
    if (node == to && !(goal < here.length)) break;
    if (std::exchange(here.is_searched, true)) continue;
    const auto edges = edges_from(static_cast<index>(node));
    for (std::size_t next = 0; next < nodes; ++next) {
      if (edges[next] == no_route || remaining[next] == no_route) continue;
      require_closure(!std::isnan(edges[next]) && !std::isnan(remaining[next]));
      way& there = best[next];
      if (there.is_found && surely_exceeds(here.rounded, edges[next], there.rounded)) continue;
      const exact_length length = here.length + exact_length(edges[next]);
      if (there.is_found && !(length < there.length)) continue;
      require_closure(here.steps + 1 < nodes);  // Only a negative cycle makes a longer walk the shorter.
      there = {.length = length,
               .rounded = length.rounded(),
               .previous = node,
               .steps = here.steps + 1,
               .is_found = true,
               .is_searched = false};
      frontier.emplace(there.rounded + remaining[next], next);
    }
  }
  std::vector<index> route{static_cast<index>(to)};
  for (std::size_t node = to; node != from; route.push_back(static_cast<index>(node))) {
    require_closure(best[node].is_found && route.size() < nodes);
    node = best[node].previous;
  }
  std::reverse(route.begin(), route.end());
  return route;
}

/// The most that a route may measure and still count as being `distance` long, which was summed as T.
template <class T>
route_length with_rounding(route_length distance) {
  if (std::integral<T> || std::isinf(distance)) return distance;
  constexpr route_length roundings = 8;
  const route_length most = distance + std::abs(distance) * roundings * std::numeric_limits<computed_t<T>>::epsilon();
  return min_of<route_length>(most, largest<double>);
}

}  // namespace weft::detail

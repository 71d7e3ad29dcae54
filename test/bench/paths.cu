// All-pairs shortest paths, counted as 2n^3 operations, beside one min-plus product of that size.
#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "bench.hpp"
#include "random.hpp"
#include "weft/algorithms/closure.hpp"
#include "weft/containers/transfers.hpp"
#include "weft/views/submatrix.hpp"

namespace bench {
namespace {

/// One pair in 16 has an edge, of a length up to 10,000, which every type sums exactly.
template <class T>
struct road {
  __device__ T operator()(std::uint64_t random) const {
    return random % 16 == 0 ? static_cast<T>(1 + random / 16 % 10000) : weft::infinity<T>;
  }
};

/// The distances from one node, by Dijkstra's method.
template <class T>
std::vector<T> distances_from(std::size_t source, const std::vector<T>& weights, std::size_t nodes) {
  constexpr T none = weft::infinity<T>;
  std::vector<T> distance(nodes, none);
  std::vector<bool> settled(nodes);
  distance[source] = 0;
  for (std::size_t node = source; node < nodes;) {
    settled[node] = true;
    std::size_t nearest = nodes;
    for (std::size_t next = 0; next < nodes; ++next) {
      const T edge = weights[node * nodes + next];
      if (edge != none) distance[next] = std::min<T>(distance[next], distance[node] + edge);
      if (!settled[next] && distance[next] < (nearest == nodes ? none : distance[nearest])) nearest = next;
    }
    node = nearest;
  }
  return distance;
}

template <class T>
void shortest_paths(const std::string& type, index nodes) {
  const auto weights = random_matrix<T>(nodes, nodes, 1, road<T>{});
  weft::matrix<T> out(nodes, nodes);
  const auto is_right = [&] {
    const auto on_host = weft::to_host(weights);
    return std::ranges::all_of(std::vector{index{0}, nodes / 2 + 1, nodes - 1}, [&](index source) {
      return weft::to_host(weft::views::row(out, source)) ==
             distances_from(static_cast<std::size_t>(source), on_host, static_cast<std::size_t>(nodes));
    });
  };
  race(type + " shortest paths", std::to_string(nodes), operations(2.0 * static_cast<double>(nodes * nodes * nodes)),
       {{"closure", [&] { weft::closure(weights, out, weft::min_plus{}); }, is_right},
        {"one product", [&] { weft::matmul(weights, weights, out, weft::min_plus{}); }}});
}

const group paths("paths", [] {
  for (const index nodes : {1024, 3214, 4096, 8192}) shortest_paths<int>("int32", nodes);
  shortest_paths<float>("float", 8192);
});

}  // namespace
}  // namespace bench

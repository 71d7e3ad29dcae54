// The plain loops that closures and powers are checked against.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "products.hpp"
#include "weft/algorithms/closure.hpp"
#include "weft/algorithms/matrix_power.hpp"

namespace support {

/// The textbook Floyd-Warshall. `relax(old, a, b)` is the better of a path and one of two parts.
template <class T, class Relax>
table<T> loop_closure(table<T> d, T one, Relax relax) {
  const auto at = [&](index i, index j) { return d.values.begin() + (i * d.cols + j); };
  for (index i = 0; i < d.rows; ++i) *at(i, i) = one;
  for (index k = 0; k < d.rows; ++k) {
    for (index i = 0; i < d.rows; ++i) {
      for (index j = 0; j < d.rows; ++j) *at(i, j) = relax(d(i, j), d(i, k), d(k, j));
    }
  }
  return d;
}

template <class T, class Step>
table<T> loop_power(const table<T>& a, int n, T zero, T one, Step step) {
  auto power = tabulate(a.rows, a.rows, [&](index i, index j) { return i == j ? one : zero; });
  for (int done = 0; done < n; ++done) power = loop_product(power, a, always(zero), step);
  return power;
}

/// Enough nodes that closure halves them twice, unevenly.
inline index many_nodes() { return 2 * weft::detail::widest_squared + 3; }

/// A tree, each of whose edges has one back of the opposite weight. So every cycle has length 0, but its sum rounds.
template <class T, class Ring>
void check_level_cycles(index nodes, Ring ring, T absent) {
  random_source random(4);
  auto graph = tabulate(nodes, nodes, always(absent));
  const auto edge = [&](index i, index j) -> T& { return graph.values[static_cast<std::size_t>(i * nodes + j)]; };
  std::vector<long double> heights{0};
  for (index j = 1; j < nodes; ++j) {
    const index i = random.between(0, j - 1);
    edge(i, j) = static_cast<T>(random.between(-999, 999)) / 997;
    edge(j, i) = -edge(i, j);
    heights.push_back(heights[static_cast<std::size_t>(i)] + edge(i, j));
  }
  const auto lengths = weft::to_host(weft::closure(graph.on_device(), ring));
  long double worst = 0;
  for (std::size_t n = 0; n < lengths.size(); ++n) {
    const long double error = std::abs(lengths[n] - (heights[n % heights.size()] - heights[n / heights.size()]));
    if (!(error <= worst)) worst = error;
  }
  BOOST_TEST(worst < (sizeof(T) == 4 ? 1e-6L : 1e-12L));

  edge(1, 0) -= std::copysign(sizeof(T) == 4 ? T{1e-7F} : T{1e-13F}, absent);
  BOOST_CHECK_THROW((void)weft::closure(graph.on_device(), ring), weft::value_error);
}

}  // namespace support

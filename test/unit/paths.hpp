// The plain loops that closures and powers are checked against.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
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

/// The textbook Floyd-Warshall on `length_of` each weight, in 128 bits. Nothing if there is a negative cycle.
template <class T, class LengthOf>
std::optional<table<std::optional<__int128>>> exact_closure(const table<T>& graph, T absent, LengthOf length_of) {
  const index n = graph.rows;
  auto d = tabulate(n, n, [&](index i, index j) {
    std::optional<__int128> length;
    if (graph(i, j) != absent) length = length_of(graph(i, j));
    return i == j && length.value_or(0) >= 0 ? 0 : length;
  });
  for (index k = 0; k < n; ++k) {
    if (d(k, k) < 0) return std::nullopt;
    for (index i = 0; i < n; ++i) {
      const auto first = d(i, k);
      for (index j = 0; first && j < n; ++j) {
        const auto second = d(k, j);
        auto& old = d.values[i * n + j];
        if (second && (!old || *first + *second < *old)) old = *first + *second;
      }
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

/// The most nodes that closure takes as one block. Joining blocks needs no further kernel, so a crawling run has few.
inline index block_of_nodes() { return crawling() ? 4 : weft::detail::widest_squared; }

/// Enough nodes that closure halves them twice, unevenly.
inline index many_nodes() { return 2 * block_of_nodes() + 3; }

/// Edges from each node to the next, of these weights.
template <class T>
table<T> in_a_row(const std::vector<T>& weights, T absent) {
  const index nodes = std::ssize(weights) + 1;
  return tabulate(nodes, nodes, [&](index i, index j) { return j == i + 1 ? weights[i] : absent; });
}

/// Checks that closure throws a value_error with these words, and leaves an output of Out as it was.
template <class Out, class Policy, class T, class Ring>
void check_refused(Policy policy, const table<T>& graph, Ring ring, const char* words) {
  weft::matrix<Out> out(graph.rows, graph.cols, Out{7});
  BOOST_CHECK_EXCEPTION(weft::closure(policy, graph.on_device(), out, ring), weft::value_error, says(words));
  BOOST_TEST((weft::to_host(out) == std::vector<Out>(graph.values.size(), Out{7})));
}

/// The distance from the first node to the last, in an output of Out.
template <class Out, class Policy, class T, class Ring>
Out end_to_end(Policy policy, const table<T>& graph, Ring ring) {
  weft::matrix<Out> out(graph.rows, graph.cols);
  weft::closure(policy, graph.on_device(), out, ring);
  return weft::to_host(out)[graph.cols - 1];
}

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

  edge(1, 0) = std::nextafter(edge(1, 0), -absent);
  BOOST_CHECK_EXCEPTION((void)weft::closure(graph.on_device(), ring), weft::value_error, says("improve for ever"));
}

}  // namespace support

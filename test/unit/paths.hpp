// The plain loops that closures and powers are checked against.
#pragma once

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

}  // namespace support

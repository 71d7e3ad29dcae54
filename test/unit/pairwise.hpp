// What the tests of product views share: plain loops for the metrics, and shapes for the fused kernels.
#pragma once

#include "lines.hpp"
#include "measured_resource.hpp"
#include "products.hpp"
#include "weft/algorithms/product_views.hpp"

namespace support {

template <class T>
table<T> turned(const table<T>& t) {
  return tabulate(t.cols, t.rows, [&](index i, index j) { return t(j, i); });
}

/// Folds `step(sum, |difference|)` over the dimensions of each pair of rows.
template <class Sum, class T, class Step>
table<Sum> loop_distances(const table<T>& x, const table<T>& y, Step step) {
  return loop_product(x, turned(y), always(Sum{0}),
                      [&](Sum s, T a, T b) { return step(s, std::abs(static_cast<Sum>(a) - static_cast<Sum>(b))); });
}

template <class Sum, class T>
table<Sum> squared_distances(const table<T>& x, const table<T>& y) {
  return loop_distances<Sum>(x, y, [](Sum s, Sum d) { return s + d * d; });
}

template <class T>
table<T> as_one_line(const table<T>& t) {
  return {1, t.rows * t.cols, t.values};
}

/// Shapes for both fused kernels, with lines that are whole and cut and that end inside a batch, and one too thin to
/// fuse.
inline std::vector<product_size> fused_sizes() {
  if (!on_gpu) return {{70, 19, 3}, {3, 150, 8}, {34, 41, 9}, {2, 135, 33}, {1, 9, 2}};
  if (crawling()) return {{300, 50, 3}, {33, 600, 8}, {130, 140, 9}, {1, 90, 2}};
  if (slow()) return {{600, 50, 3}, {40, 2100, 8}, {130, 150, 9}, {33, 1700, 20}, {1, 90, 2}};
  return {{530, 1100, 3}, {40, 5000, 8}, {700, 10, 1}, {300, 260, 9}, {33, 5000, 70}, {1, 900, 2}, {50, 40, 300}};
}

}  // namespace support

// Edges that decide every walk through them: a NaN, or a weight that nothing can worsen, as -infinity in min_plus.
// A product would join them to missing edges too, and so spread NaN everywhere. So closure sets them aside, and then
// finds the pairs of nodes that they do lie between. The library has these functions for float and double.
#pragma once

#include <optional>

#include "weft/detail/dispatch/graphs/matrix_algebra.hpp"

namespace weft::detail {

template <class T>
struct special_weights {
  T no_edge;
  T unbeatable;  ///< NaN if the semiring has no such weight.
};

/// Copies `weights` to `x`, with no edge in place of each dominant one.
template <class T>
void copy_ordinary_edges(call& caller, const matrix_part<T>& weights, const matrix_part<T>& x,
                         special_weights<T> special);

/// Gives each pair of nodes in `x` the weight of any dominant edge that a walk between them can take, and of two the
/// NaN. Waits. If an unbeatable edge is on a cycle, returns a node of that cycle instead.
template <class T>
std::optional<index> apply_dominant_edges(call& caller, const matrix_part<T>& weights, const matrix_part<T>& x,
                                          special_weights<T> special);

}  // namespace weft::detail

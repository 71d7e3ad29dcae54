#include "weft/detail/dispatch/graphs/dominant_edges.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>

#include "weft/detail/dispatch/graphs/floyd_warshall.hpp"

namespace weft::detail {
namespace {

// Products of bool are compiled in, so they follow the call's policy. The rest is elementwise, and runs in Thrust.
using reachability = matrix_algebra<choice::library, bool, or_and>;

/// Equality, in which NaN equals NaN.
template <class T>
WEFT_DEVICE bool is_same_weight(T x, T y) {
  return x == y || (is_nan(x) && is_nan(y));
}

template <class T>
struct without_dominant {
  special_weights<T> special;

  WEFT_DEVICE T operator()(T x) const { return is_nan(x) || x == special.unbeatable ? special.no_edge : x; }
};

template <class T>
struct weighs {
  T weight;

  WEFT_DEVICE bool operator()(T x) const { return is_same_weight(x, weight); }
};

/// Whether a walk can take an edge and still have the weight `dominant`.
template <class T>
struct is_passable {
  T no_edge;
  T dominant;

  WEFT_DEVICE bool operator()(T x) const { return x != no_edge && (!is_nan(x) || is_nan(dominant)); }
};

template <class T>
struct set_where {
  T weight;

  WEFT_DEVICE T operator()(bool chosen, T x) const { return chosen ? weight : x; }
};

/// Writes `dominant` to each pair in `x` that has a walk through such an edge. Leaves those pairs in `through`.
template <class T>
void spread(const reachability& algebra, const matrix_part<T>& weights, const matrix_part<T>& x, T no_edge, T dominant,
            const matrix_part<bool>& through) {
  const scratch_matrix<bool> reaches(algebra.caller, x.shape);
  const scratch_matrix<bool> ends_with_one(algebra.caller, x.shape);
  algebra.transform(read_only(weights.at), reaches.at, x.shape, is_passable<T>{no_edge, dominant});
  floyd_warshall<reachability>::run(algebra, reaches);
  algebra.transform(read_only(weights.at), through.at, x.shape, weighs<T>{dominant});
  algebra.multiply(reaches, through, ends_with_one);
  algebra.multiply(ends_with_one, reaches, through);
  const mapped_access<set_where<T>, strided<const bool>, strided<const T>> marked{
      list_of(read_only(through.at), read_only(x.at)), {dominant}};
  copy_elements<choice::library>(algebra.caller, marked, x.at, x.shape);
}

std::optional<index> first_on_diagonal(const reachability& algebra, const matrix_part<bool>& x) {
  const index nodes = x.shape.rows;
  const scratch_matrix<bool> diagonal(algebra.caller, x.diagonal().shape);
  algebra.copy(x.diagonal(), diagonal);
  const host_buffer<bool> on_host(nodes);
  algebra.caller.fetch(on_host.begin(), diagonal.at.data, static_cast<std::size_t>(nodes));
  const index first = std::ranges::find(on_host, true) - on_host.begin();
  return first < nodes ? std::optional(first) : std::nullopt;
}

}  // namespace

template <class T>
void copy_ordinary_edges(call& caller, const matrix_part<T>& weights, const matrix_part<T>& x,
                         special_weights<T> special) {
  reachability{caller, {}}.transform(read_only(weights.at), x.at, x.shape, without_dominant<T>{special});
}

template <class T>
std::optional<index> apply_dominant_edges(call& caller, const matrix_part<T>& weights, const matrix_part<T>& x,
                                          special_weights<T> special) {
  const reachability algebra{caller, {}};
  const scratch_matrix<bool> through(caller, x.shape);
  if (!is_nan(special.unbeatable)) {
    spread(algebra, weights, x, special.no_edge, special.unbeatable, through);
    if (const auto node = first_on_diagonal(algebra, through)) return node;
  }
  spread(algebra, weights, x, special.no_edge, std::numeric_limits<T>::quiet_NaN(), through);
  return std::nullopt;
}

#define WEFT_DOMINANT_EDGES_OF(T)                                                                             \
  template void copy_ordinary_edges(call&, const matrix_part<T>&, const matrix_part<T>&, special_weights<T>); \
  template std::optional<index> apply_dominant_edges(call&, const matrix_part<T>&, const matrix_part<T>&,     \
                                                     special_weights<T>);
WEFT_DOMINANT_EDGES_OF(float)
WEFT_DOMINANT_EDGES_OF(double)

}  // namespace weft::detail

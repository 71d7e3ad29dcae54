// A matrix times a vector of plain numbers on the `cpu` back end, as a weighted sum of each row.
#pragma once

#include "weft/detail/device/products/terms.hpp"
#include "weft/host/fold.hpp"

namespace weft::detail {

/// Sums a line's elements, each converted to Held and multiplied by the weight at its position.
template <class Held, class Weight, class Sum>
struct weighted_fold {
  using sum = Sum;

  const Weight* weights;

  template <class T>
  Sum term(const T& x, index position) const {
    return convert<Sum>(multiplies{}(convert<Held>(x), weights[position]));
  }

  template <class T>
  Sum open(const T& first) const {
    return term(first, 0);
  }

  template <class T>
  void add(Sum& s, const T& x, int k) const {
    s = merge(s, term(x, k));
  }

  template <int N, class T>
  void add_all(Sum& s, const T* x, int k) const {
    s = merge(s, tree<N>(x, 1, k));
  }

  /// The sum of the terms of N elements that are `step` apart, the first of which is at `position`.
  template <int N, class T>
  Sum tree(const T* x, index step, index position) const {
    if constexpr (N == 1) {
      return term(*x, position);
    } else {
      return merge(tree<N / 2>(x, step, position), tree<N / 2>(x + N / 2 * step, step, position + N / 2 * step));
    }
  }

  static Sum close(Sum s, int /*count*/, index /*position*/) { return s; }
  static Sum merge(Sum x, Sum y) { return convert<Sum>(plus{}(x, y)); }
};

template <class Held, class Weight, class Sum>
inline constexpr bool folds_in_lanes<weighted_fold<Held, Weight, Sum>> = true;

template <class Held, class Weight, class Sum>
weighted_fold<Held, Weight, Sum> for_run_at(const weighted_fold<Held, Weight, Sum>& fold, index position) {
  return {fold.weights + position};
}

template <class Held, class Weight, class Sum, class T>
Sum fold_span(const weighted_fold<Held, Weight, Sum>& fold, const T* x, index count, index position) {
  return with_wide_lanes([x, count, by = for_run_at(fold, position)] {
    if (count < host_lanes) return fold_in_order(by, x, count, 0);
    Sum sums[host_lanes];
    for_each_lane(host_lanes, [&](index j) { sums[j] = by.term(x[j], j); });
    index first = host_lanes;
    for (; first + 4 * host_lanes <= count; first += 4 * host_lanes) {
      prefetch_after(x + first, 4 * host_lanes);
      for_each_lane(host_lanes, [&](index j) {
        sums[j] = by.merge(sums[j], by.template tree<4>(x + first + j, host_lanes, first + j));
      });
    }
    for (; first < count; first += host_lanes) {
      for_each_lane(min_of(host_lanes, count - first),
                    [&](index j) { sums[j] = by.merge(sums[j], by.term(x[first + j], first + j)); });
    }
    return merge_lanes<host_lanes / 2>(by, sums);
  });
}

/// Writes or adds `matrix`, of `shape`, times the row `vector` to the row `c`.
template <class Held, class Weight, class Arithmetic, class Matrix, class Vector, class C>
void multiply_by_vector(call& caller, const Matrix& matrix, extent shape, const Vector& vector, const strided<C>& c,
                        bool adds) {
  using sum = typename Arithmetic::sum;
  using fold = weighted_fold<Held, Weight, sum>;
  const Weight* stored = nullptr;
  if constexpr (std::same_as<Vector, strided<const Weight>>) {
    if (vector.col_stride == 1) stored = vector.data;
  }
  const scratch<Weight> packed(caller, stored == nullptr ? shape.cols : 0);
  if (stored == nullptr) evaluate_block(vector, host_block::at(0, 0, 1, shape.cols), packed.data());
  const auto store = [=](index line, sum total) {
    store_sum(Arithmetic{}, Arithmetic::merge(Arithmetic::zero(), total), adds, c(0, line));  // A sum is never -0.
  };
  run_on_host(caller, fold_job<Matrix, fold, decltype(store)>{
                          matrix, shape, false, {stored != nullptr ? stored : packed.data()}, store});
}

}  // namespace weft::detail

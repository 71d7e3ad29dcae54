// Which jobs ask for nearest neighbours among floats, and so may be shortlisted on tensor cores.
#pragma once

#include <optional>

#include "weft/custom/tensor/nearest.hpp"
#include "weft/detail/dispatch/products/product_store.hpp"

namespace weft::detail {

/// `values` and `positions` have a row for each line.
inline bool try_shortlist(call& caller, const float_distances& from, index keep, bool nan_first,
                          const strided<float>& values, const strided<index>& positions) {
  const auto [m, n, k] = from.x.shape;
  const strided<const float> x = from.x.a;
  const strided<const float> y = transposed(from.x.b);
  return tensor::try_nearest(caller, from.flipped
                                         ? tensor::nearest_job{y, x, {n, m, k}, keep, nan_first, values, positions}
                                         : tensor::nearest_job{x, y, {m, n, k}, keep, nan_first, values, positions});
}

/// Queues a job on lines and returns true, if a shortlist applies to it and should be quicker.
template <class Job>
bool try_shortlist(call& /*caller*/, const Job& /*job*/) {
  return false;
}

inline bool try_shortlist(call& caller, const extreme_job<float_distances>& job) {
  return !job.fold.greatest &&
         try_shortlist(caller, job.from, 1, true, transposed(job.sink.values), transposed(job.sink.positions));
}

inline bool try_shortlist(call& caller, const rank_job<float_distances, ascending>& job) {
  return !job.order.reversed && try_shortlist(caller, job.from, job.keep, false, job.values, job.positions);
}

/// Whether X would be float_distances if its operands were in memory.
template <class X>
inline constexpr bool has_lazy_points = false;
template <class A, class B>
inline constexpr bool has_lazy_points<oriented_access<product_access<A, B, squared_l2, float>>> =
    std::same_as<typename A::value_type, float> && std::same_as<typename B::value_type, float> &&
    !(is_strided<A> && is_strided<B>);

inline namespace WEFT_PER_COMPILER {

/// `x` as strided T, copied into `memory` unless it is that already.
template <choice Choice, class T, class X>
strided<const T> in_memory(call& caller, const X& x, extent shape, std::optional<scratch<T>>& memory) {
  if constexpr (std::same_as<X, strided<const T>>) {
    return x;
  } else {
    const strided<T> to{memory.emplace(caller, shape.size()).data(), shape.cols, 1};
    copy_elements<Choice>(caller, x, to, shape);
    return read_only(to);
  }
}

/// Calls `use(distances)` with the points stored. That costs little beside the distances, and opens the compiled jobs.
template <choice Choice, class From, class Use>
void with_points_stored(call& caller, const From& from, const Use& use) {
  const product_shape shape = from.x.shape;
  std::optional<scratch<float>> memory[2];
  const auto x = in_memory<Choice>(caller, from.x.a, {shape.m, shape.k}, memory[0]);
  const auto y = in_memory<Choice>(caller, transposed(from.x.b), {shape.n, shape.k}, memory[1]);
  use(oriented(product_of<float>(caller.name(), x, transposed(y), shape, squared_l2{}), from.flipped));
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

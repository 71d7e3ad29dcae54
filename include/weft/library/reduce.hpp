// Reductions as rounds of thrust::for_each, which keep the order; and CUB's, for the sum of one line of numbers.
#pragma once

#include <cstddef>

#include "weft/core/reduce_parts.hpp"
#include "weft/library/pipeline.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cub/device/device_reduce.cuh>
#endif

namespace weft::detail {

/// Lines cut into runs, which are numbered so that neighbouring threads read near each other.
struct run_numbering {
  static constexpr int length = 16;  ///< Longer runs would let a float sum drift.

  extent shape;
  index per_line;
  bool across;

  struct run {
    index line;
    index number;
    index begin;
    int size;
  };

  WEFT_HOST_DEVICE index count() const { return shape.rows * per_line; }

  WEFT_DEVICE run operator[](index n) const {
    const index outer = n / (across ? shape.rows : per_line);
    const index inner = n - outer * (across ? shape.rows : per_line);
    const index number = across ? outer : inner;
    return {across ? inner : outer, number, number * length,
            static_cast<int>(min_of<index>(length, shape.cols - number * length))};
  }

  /// A value for each run, as lines by runs.
  template <class T>
  strided<T> laid_out(T* memory) const {
    return across ? strided<T>{memory, 1, shape.rows} : strided<T>{memory, per_line, 1};
  }
};

template <class From>
run_numbering number_runs(const From& from, extent shape) {
  return {shape, ceil_div(shape.cols, run_numbering::length), runs_down(from, shape)};
}

/// Folds one run, into `sums` or if that is null into the job's sink.
template <class From, class Fold, class Sink>
struct fold_one_run {
  fold_job<From, Fold, Sink> job;
  run_numbering runs;
  strided<typename Fold::sum> sums;

  WEFT_DEVICE void operator()(index n) const {
    const run_numbering::run r = runs[n];
    auto state = job.fold.open(job.from(r.line, r.begin));
    WEFT_ROLLED
    for (int k = 1; k < r.size; ++k) job.fold.add(state, job.from(r.line, r.begin + k), k);
    const auto total = job.fold.close(state, r.size, (job.whole ? r.line * job.shape.cols : 0) + r.begin);
    if (sums.data != nullptr) {
      sums(r.line, r.number) = total;
    } else {
      job.sink(r.line, total);
    }
  }
};

template <class From, class Fold, class Sink>
void fold_in_rounds(const call& owner, const fold_job<From, Fold, Sink>& job) {
  using sum = typename Fold::sum;
  const run_numbering runs = number_runs(job.from, job.shape);
  const bool last = (job.whole ? runs.count() : runs.per_line) == 1;
  const scratch<sum> memory(owner, last ? 0 : runs.count());
  const strided<sum> sums = job.whole ? strided<sum>{memory.data(), runs.per_line, 1} : runs.laid_out(memory.data());
  for_each_index(owner, runs.count(), fold_one_run<From, Fold, Sink>{job, runs, sums});
  if (last) return;
  const extent rest = job.whole ? extent{1, runs.count()} : extent{job.shape.rows, runs.per_line};
  using next_job = fold_job<strided<const sum>, decltype(merging(job.fold)), Sink>;
  fold_in_rounds(owner, next_job{read_only(sums), rest, false, merging(job.fold), job.sink});
}

#ifdef WEFT_BACKEND_CUDA
template <class Wide, class From>
struct widened_element {
  From from;
  WEFT_HOST_DEVICE Wide operator()(index n) const { return convert<Wide>(from(0, n)); }
};

template <class Wide>
struct wrapping_sum {
  WEFT_HOST_DEVICE Wide operator()(Wide x, Wide y) const { return plus{}(x, y); }
};

template <class Wide, class Sum>
struct deliver_total {
  const Wide* total;
  store_total<Sum, plus> sink;
  WEFT_DEVICE void operator()(index line) const { sink(line, convert<Sum>(*total)); }
};

template <class From, class Sum>
void sum_with_cub(const call& owner, const reduce_job<From, Sum, plus>& job) {
  using wide = std::conditional_t<std::floating_point<Sum>, double, Sum>;  // Each of CUB's threads adds a long run.
  const scratch<wide> total(owner, 1);
  with_workspace(owner, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceReduce::TransformReduce(workspace, bytes, thrust::counting_iterator<index>(0), total.data(),
                                              job.shape.cols, wrapping_sum<wide>{},
                                              widened_element<wide, From>{job.from}, wide{}, owner.stream());
  });
  for_each_index(owner, 1, deliver_total<wide, Sum>{total.data(), job.sink});
}
#endif

template <class From, class Fold, class Sink>
void run_library(call& owner, const fold_job<From, Fold, Sink>& job) {
#ifdef WEFT_BACKEND_CUDA
  using sum = typename Fold::sum;
  if constexpr (std::same_as<Fold, operator_fold<sum, plus>> && std::is_arithmetic_v<sum> && sizeof(sum) >= 4) {
    if (job.shape.rows == 1) {
      owner.took("cub::DeviceReduce");
      return sum_with_cub(owner, job);
    }
  }
#endif
  owner.took("thrust::for_each in rounds");
  fold_in_rounds(owner, job);
}

}  // namespace weft::detail

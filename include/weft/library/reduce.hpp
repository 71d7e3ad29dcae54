// Reductions as rounds of thrust::for_each, which keep the order.
#pragma once

#include "weft/core/reduce_parts.hpp"
#include "weft/library/pipeline.hpp"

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

template <class From, class Fold, class Sink>
void run_library(call& owner, const fold_job<From, Fold, Sink>& job) {
  owner.took("thrust::for_each in rounds");
  fold_in_rounds(owner, job);
}

}  // namespace weft::detail

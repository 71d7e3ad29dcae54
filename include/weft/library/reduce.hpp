// Reductions under `library`. A thrust::for_each folds short runs of the input, and CUB merges their sums. Where the
// order matters, or the shape does not suit CUB, further rounds of for_each merge them.
#pragma once

#include "weft/detail/device/folds/fold.hpp"
#include "weft/library/pipeline.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "weft/library/cub_reduce.hpp"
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

  WEFT_DEVICE run of(index line, index number) const {
    return {line, number, number * length, static_cast<int>(min_of<index>(length, shape.cols - number * length))};
  }

  WEFT_DEVICE run operator[](index n) const {
    const index outer = n / (across ? shape.rows : per_line);
    const index inner = n - outer * (across ? shape.rows : per_line);
    return across ? of(inner, outer) : of(outer, inner);
  }

  /// The next run in row-major order.
  WEFT_DEVICE run after(const run& r) const {
    return r.number + 1 < per_line ? of(r.line, r.number + 1) : of(r.line + 1, 0);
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

/// The fold of one run, whose line begins at `line_position`.
template <class Fold, class From>
WEFT_DEVICE typename Fold::sum fold_run(const Fold& fold, const From& from, const run_numbering::run& r,
                                        index line_position) {
  auto state = fold.open(from(r.line, r.begin));
  WEFT_ROLLED
  for (int k = 1; k < r.size; ++k) fold.add(state, from(r.line, r.begin + k), k);
  return fold.close(state, r.size, line_position + r.begin);
}

/// Folds `each` neighbouring runs of a line, into `sums` or if that is null into the job's sink.
template <class From, class Fold, class Sink>
struct fold_some_runs {
  fold_job<From, Fold, Sink> job;
  run_numbering runs;
  index runs_in_result;  ///< A line's, or if the job is `whole` all of them.
  index each;
  run_numbering shares;  ///< The threads, numbered as runs are.
  strided<typename Fold::sum> sums;

  WEFT_DEVICE void operator()(index n) const {
    const run_numbering::run share = shares[n];
    const index first = share.number * each;
    run_numbering::run r = job.whole ? runs[first] : runs.of(share.line, first);
    cascade<typename Fold::sum, 4, 5> total;
    WEFT_ROLLED
    for (index left = min_of(each, runs_in_result - first); left > 0; --left, r = runs.after(r)) {
      total.add(job.fold, fold_run(job.fold, job.from, r, job.whole ? r.line * job.shape.cols : 0));
    }
    if (sums.data != nullptr) {
      sums(share.line, share.number) = total.finish(job.fold);
    } else {
      job.sink(share.line, total.finish(job.fold));
    }
  }
};

template <class From, class Fold, class Sink>
void fold_in_rounds(const call& caller, const fold_job<From, Fold, Sink>& job) {
  using sum = typename Fold::sum;
  run_numbering runs = number_runs(job.from, job.shape);
  runs.across = runs.across && !job.whole;
  const index results = job.whole ? 1 : job.shape.rows;
  const index runs_in_result = runs.count() / results;
  constexpr index most_sums = (on_gpu ? most_partial_bytes : most_partial_bytes / 256) / index{sizeof(sum)};
  const index each = ceil_div(runs_in_result, max_of<index>(1, most_sums / results));
  const extent rest{results, ceil_div(runs_in_result, each)};
  const run_numbering shares{rest, rest.cols, runs.across};

  const scratch<sum> memory(caller, rest.cols == 1 ? 0 : rest.size());
  const strided<sum> sums = shares.laid_out(memory.data());
  for_each_index(caller, rest.size(), fold_some_runs<From, Fold, Sink>{job, runs, runs_in_result, each, shares, sums});
  if (rest.cols == 1) return;
  using next_job = fold_job<strided<const sum>, decltype(merging(job.fold)), Sink>;
  const next_job next{read_only(sums), rest, false, merging(job.fold), job.sink};
#ifdef WEFT_BACKEND_CUDA
  if (try_cub_reduce(caller, next)) return;
#endif
  fold_in_rounds(caller, next);
}

template <class From, class Fold, class Sink>
void run_library(call& caller, const fold_job<From, Fold, Sink>& job) {
  caller.took("thrust::for_each in rounds");
  fold_in_rounds(caller, job);
}

}  // namespace weft::detail

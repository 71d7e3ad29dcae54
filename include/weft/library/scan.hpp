// Scans as rounds of thrust::for_each: fold each run, scan those sums, and scan each run from its sum. Thrust's own
// scans accumulate in the input's type, and their float results vary from run to run.
#pragma once

#include "weft/library/reduce.hpp"

namespace weft::detail {

template <class From, class Sum, class Out, class Op>
struct scan_one_run {
  scan_job<From, Sum, Out, Op> job;
  run_numbering runs;
  strided<const Sum> scanned_sums;

  WEFT_DEVICE void operator()(index n) const {
    const operator_fold<Sum, Op> fold{job.op};
    const run_numbering::run r = runs[n];
    maybe<Sum> before = job.init;
    if (r.number > 0) append(fold, before, scanned_sums(r.line, r.number - 1));
    maybe<Sum> so_far;
    Sum previous = *before;
    WEFT_ROLLED
    for (index position = r.begin; position < r.begin + r.size; ++position) {
      append(fold, so_far, convert<Sum>(job.from(r.line, position)));
      const Sum inclusive = before.has_value() ? fold.merge(*before, *so_far) : *so_far;
      job.to(r.line, position) = convert<Out>(job.init.has_value() ? previous : inclusive);
      previous = inclusive;
    }
  }
};

template <class From, class Sum, class Out, class Op>
void scan_in_rounds(const call& owner, const scan_job<From, Sum, Out, Op>& job) {
  using fold = operator_fold<Sum, Op>;
  const run_numbering runs = number_runs(job.from, job.shape);
  const scratch<Sum> memory(owner, runs.per_line > 1 ? runs.count() : 0);
  const strided<Sum> sums = runs.laid_out(memory.data());
  if (runs.per_line > 1) {
    const reduce_job<From, Sum, Op> totals{job.from, job.shape, false, {job.op}, {{}, blank<Sum>(), {job.op}}};
    for_each_index(owner, runs.count(), fold_one_run<From, fold, store_total<Sum, Op>>{totals, runs, sums});
    using next_job = scan_job<strided<const Sum>, Sum, Sum, Op>;
    scan_in_rounds(owner, next_job{read_only(sums), sums, {job.shape.rows, runs.per_line}, job.op, {}});
  }
  for_each_index(owner, runs.count(), scan_one_run<From, Sum, Out, Op>{job, runs, read_only(sums)});
}

template <class From, class Sum, class Out, class Op>
void run_library(call& owner, const scan_job<From, Sum, Out, Op>& job) {
  owner.took("thrust::for_each in rounds");
  scan_in_rounds(owner, job);
}

}  // namespace weft::detail

// Scans under `library`. The primitives' floating results vary from run to run, and they would read columns an element
// at a time. So those are rounds of thrust::for_each: fold each run, scan those sums, and scan each run from its sum.
#pragma once

#include "weft/detail/device/folds/scan.hpp"
#include "weft/library/reduce.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "weft/library/cub_scan.hpp"
#endif

namespace weft::detail {

template <class From, class Carry, class Op>
struct total_one_run {
  From from;
  operator_fold<Carry, Op> fold;
  run_numbering runs;
  strided<Carry> totals;

  WEFT_DEVICE void operator()(index n) const {
    const run_numbering::run r = runs[n];
    totals(r.line, r.number) = fold_run(fold, from, r, 0);
  }
};

template <class From, class Sum, class Out, class Op>
struct scan_one_run {
  using carry = carry_t<Sum, Op>;

  From from;
  strided<Out> to;
  operator_fold<carry, Op> fold;
  maybe<carry> init;
  run_numbering runs;
  strided<const carry> totals;  ///< Of each run, unless each line is one.
  strided<const carry> scanned_totals;

  WEFT_DEVICE void operator()(index n) const {
    const run_numbering::run r = runs[n];
    auto own = stretch<carry, Op>::last(init);
    if (runs.per_line > 1) {
      const maybe<carry> before = r.number > 0 ? scanned_totals(r.line, r.number - 1) : maybe<carry>{};
      own = own.within(fold, before, totals(r.line, r.number), scanned_totals(r.line, r.number));
    }
    scan_run<Sum>(fold, own, init.has_value(), [&](const auto& change) {
      WEFT_ROLLED
      for (index position = r.begin; position < r.begin + r.size; ++position) {
        Sum x = convert<Sum>(from(r.line, position));
        change(x);
        to(r.line, position) = convert<Out>(x);
      }
    });
  }
};

template <class From, class Sum, class Out, class Op>
void scan_in_rounds(const call& caller, const scan_job<From, Sum, Out, Op>& job) {
  using carry = carry_t<Sum, Op>;
  const run_numbering runs = number_runs(job.from, job.shape);
  const scratch<carry> for_totals(caller, runs.per_line > 1 ? runs.count() : 0);
  const scratch<carry> for_scanned(caller, runs.per_line > 1 ? runs.count() : 0);
  const strided<carry> totals = runs.laid_out(for_totals.data());
  const strided<carry> scanned = runs.laid_out(for_scanned.data());
  if (runs.per_line > 1) {
    for_each_index(caller, runs.count(), total_one_run<From, carry, Op>{job.from, {job.op}, runs, totals});
    using next_job = scan_job<strided<const carry>, carry, carry, Op>;
    scan_in_rounds(caller, next_job{read_only(totals), scanned, {job.shape.rows, runs.per_line}, job.op, {}});
  }
  for_each_index(caller, runs.count(),
                 scan_one_run<From, Sum, Out, Op>{
                     job.from, job.to, {job.op}, carried_init(job), runs, read_only(totals), read_only(scanned)});
}

template <class From, class Sum, class Out, class Op>
void run_library(call& caller, const scan_job<From, Sum, Out, Op>& job) {
#ifdef WEFT_BACKEND_CUDA
  if constexpr (suits_cub_scan<Sum, Op>) {
    if (!runs_down(job.from, job.shape)) return scan_by_cub(caller, job);
  }
#endif
  caller.took("thrust::for_each in rounds");
  scan_in_rounds(caller, job);
}

}  // namespace weft::detail

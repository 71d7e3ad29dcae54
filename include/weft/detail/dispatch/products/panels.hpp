// Runs any job on a view that holds products, a panel of whole lines at a time, in bounded scratch memory.
#pragma once

#include "weft/detail/device/folds/extremes.hpp"
#include "weft/detail/dispatch/products/product_store.hpp"

namespace weft::detail {

/// An output with an element for each line, which may be null, from one of its lines on.
template <class T>
strided<T> from_line(const strided<T>& x, index line) {
  return transposed(from_row(transposed(x), line));
}

/// A sink whose line 0 is line `first` of `sink`.
template <class Sink>
Sink from_line(Sink sink, index first) {
  if constexpr (requires { sink.positions; }) {
    sink.values = from_line(sink.values, first);
    sink.positions = from_line(sink.positions, first);
  } else {
    sink.to = from_line(sink.to, first);
  }
  return sink;
}

template <class Sum, class Sink>
diverted_sink<Sum, Sink> from_line(const diverted_sink<Sum, Sink>& x, index first) {
  return {from_line(x.sink, first), from_line(x.to, first)};
}

/// The type that a job converts its input to before anything else, if there is one.
template <class Job>
struct converted_to : std::type_identity<void> {};
template <class From, class To>
struct converted_to<copy_job<From, To>> : std::type_identity<typename To::value_type> {};

inline namespace WEFT_PER_COMPILER {

// Each runs the part of a job that lies in `panel`, whose elements `from` holds.

template <choice Choice, class From, class To, class X>
void run_panel(call& caller, const copy_job<From, To>& job, const X& from, const area& panel) {
  if constexpr (is_strided<To>) {
    copy_elements<Choice>(caller, from, from_row(job.to, panel.row), panel.shape);
  } else {
    copy_elements<Choice>(caller, from, remapped(job.to, job.shape, panel.shape, panel.map()), panel.shape);
  }
}

template <choice Choice, class From, class Fold, class Sink, class X>
void run_panel(call& caller, const fold_job<From, Fold, Sink>& job, const X& from, const area& panel) {
  run<Choice>(caller, fold_job<X, Fold, Sink>{from, panel.shape, job.whole, job.fold, from_line(job.sink, panel.row)});
}

template <choice Choice, class From, class Sum, class Out, class Op, class X>
void run_panel(call& caller, const scan_job<From, Sum, Out, Op>& job, const X& from, const area& panel) {
  run<Choice>(caller, scan_job<X, Sum, Out, Op>{from, from_row(job.to, panel.row), panel.shape, job.op, job.init});
}

template <choice Choice, class From, class Real, class Out, class X>
void run_panel(call& caller, const softmax_job<From, Real, Out>& job, const X& from, const area& panel) {
  run<Choice>(caller, softmax_job<X, Real, Out>{from, from_row(job.to, panel.row), panel.shape});
}

template <choice Choice, class From, class Less, class X>
void run_panel(call& caller, const rank_job<From, Less>& job, const X& from, const area& panel) {
  run<Choice>(caller, rank_job<X, Less>{from, from_row(job.values, panel.row), from_row(job.positions, panel.row),
                                        panel.shape, job.keep, job.order});
}

template <choice Choice, class From, class Real, class X>
void run_panel(call& caller, const quantile_job<From, Real>& job, const X& from, const area& panel) {
  run<Choice>(caller, job.with(from, panel.row, panel.shape));
}

template <choice Choice, class Job>
void run_in_panels(call& caller, const Job& job) {
  const index height = panel_height<decltype(job.from)>(job.shape);
  caller.took(height < job.shape.rows ? "product stored in panels" : "product stored");
  product_store<Choice> store(caller);
  for (index first = 0; first < job.shape.rows; first += height) {
    const area panel{first, 0, {min_of(height, job.shape.rows - first), job.shape.cols}};
    run_panel<Choice>(caller, job, store.template part<typename converted_to<Job>::type>(job.from, panel), panel);
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

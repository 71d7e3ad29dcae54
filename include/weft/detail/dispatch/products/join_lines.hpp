// A reduction or top_k of a whole matrix, as one of each row and then one of the rows' results.
#pragma once

#include "weft/detail/device/products/winners.hpp"
#include "weft/detail/dispatch/products/panels.hpp"

namespace weft::detail {

/// Replaces each of `winners`, a place among its line's candidates, with that candidate's position in the line.
void trace_positions(const call& caller, const strided<index>& winners, extent shape, const candidate_origins& origins);

template <class Op, class Sum>
concept has_identity = std::is_arithmetic_v<Sum> && commutes<Op, Sum>;

template <class Op, class Sum>
Sum identity_of() {
  if (std::same_as<Op, minimum>) return top<Sum>();
  if (std::same_as<Op, maximum>) return bottom<Sum>();
  return static_cast<Sum>(std::same_as<Op, multiplies> ? 1 : 0);
}

inline namespace WEFT_PER_COMPILER {

// Each calls `fold_rows(sink)` with a sink of the job's own type, so that rows and the whole share their kernels.

template <choice Choice, class From, class Sum, class Op, class FoldRows>
  requires has_identity<Op, Sum>
void join_folds(call& caller, const reduce_job<From, Sum, Op>& job, const FoldRows& fold_rows) {
  const scratch<Sum> memory(caller, job.shape.rows);
  const strided<Sum> totals{memory.data(), job.shape.rows, 1};
  fold_rows(store_total<Sum, Op>{totals, identity_of<Op, Sum>(), job.fold});
  run<Choice>(caller, compiled_reduce<Sum, Sum, Op>{read_only(totals), {1, job.shape.rows}, true, job.fold, job.sink});
}

template <choice Choice, class From, class T, class FoldRows>
void join_folds(call& caller, const extreme_job<From, T>& job, const FoldRows& fold_rows) {
  const index rows = job.shape.rows;
  const scratch<T> values(caller, rows);
  const scratch<index> positions(caller, rows);
  fold_rows(store_extreme<T>{{values.data(), rows, 1}, {positions.data(), rows, 1}, job.fold});
  run<Choice>(caller, extreme_job<strided<const T>>{{values.data(), rows, 1}, {1, rows}, true, job.fold, job.sink});
  if (job.sink.positions.data != nullptr) {
    trace_positions(caller, job.sink.positions, {1, 1}, {positions.data(), rows, 1, job.shape.cols});
  }
}

template <choice Choice, class From, class Fold, class Sum, class Sink, class FoldRows>
void join_folds(call& caller, const fold_job<From, Fold, diverted_sink<Sum, Sink>>& job, const FoldRows& fold_rows) {
  const scratch<Sum> memory(caller, job.shape.rows);
  const strided<Sum> totals{memory.data(), job.shape.rows, 1};
  fold_rows(diverted_sink<Sum, Sink>{job.sink.sink, totals});
  using joining = fold_job<strided<const Sum>, decltype(merging(job.fold)), diverted_sink<Sum, Sink>>;
  run<Choice>(caller, joining{read_only(totals), {1, job.shape.rows}, true, merging(job.fold), job.sink});
}

/// Finishes a rank_job from candidates, which stand in the order of the parts of the line that they came from.
template <choice Choice, class From, class Less, class T>
void rank_candidates(call& caller, const rank_job<From, Less>& job, const T* values, const candidate_origins& origins) {
  run<Choice>(
      caller,
      rank_job<strided<const T>, Less>{
          {values, origins.count, 1}, job.values, job.positions, {job.shape.rows, origins.count}, job.keep, job.order});
  trace_positions(caller, job.positions, {job.shape.rows, job.keep}, origins);
}

/// Does a rank_job on one line, which is the rows of `matrix` end to end. Each has at least as many as the job keeps.
template <choice Choice, class From, class Less, class X>
void join_ranks(call& caller, const rank_job<From, Less>& job, const X& matrix, extent shape) {
  const index count = shape.rows * job.keep;
  const scratch<typename From::value_type> values(caller, count);
  const scratch<index> positions(caller, count);
  run<Choice>(caller,
              rank_job<X, Less>{
                  matrix, {values.data(), job.keep, 1}, {positions.data(), job.keep, 1}, shape, job.keep, job.order});
  rank_candidates<Choice>(caller, job, values.data(), {positions.data(), count, job.keep, shape.cols});
}

/// Does a rank_job on one line, a section at a time, and returns true if the line is long enough for that to save
/// memory.
template <choice Choice, class From, class Less>
bool try_ranking_sections(call& caller, const rank_job<From, Less>& job) {
  const index length = max_of(panel_height<From>({job.shape.cols, 1}), 16 * job.keep);
  const index sections = job.shape.cols / length;  // The last takes the remainder too.
  if (sections < 2) return false;
  const index count = sections * job.keep;
  const scratch<typename From::value_type> values(caller, count);
  const scratch<index> positions(caller, count);
  product_store<Choice> store(caller);
  caller.took("product stored in panels");
  for (index section = 0; section < sections; ++section) {
    const extent shape{1, section + 1 < sections ? length : job.shape.cols - section * length};
    auto from = store.part(job.from, {0, section * length, shape});
    const index first = section * job.keep;
    run<Choice>(caller, rank_job<decltype(from), Less>{from,
                                                       {values.data() + first, job.keep, 1},
                                                       {positions.data() + first, job.keep, 1},
                                                       shape,
                                                       job.keep,
                                                       job.order});
  }
  rank_candidates<Choice>(caller, job, values.data(), {positions.data(), count, job.keep, length});
  return true;
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

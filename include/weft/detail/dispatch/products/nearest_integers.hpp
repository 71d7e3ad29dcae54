// Lets a search for the nearest points succeed when only the distances to others overflow.
#pragma once

#include <cstdint>

#include "weft/detail/device/access/oriented.hpp"
#include "weft/detail/device/folds/extremes.hpp"
#include "weft/detail/device/orders.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/views/product.hpp"

namespace weft::detail {

/// Reports each of `distances` that has saturated.
void require_unsaturated(const call& caller, const strided<const std::int64_t>& distances, extent shape);

/// Whether X holds distances that may overflow an int64.
template <class X>
inline constexpr bool are_bounded_distances = false;
template <class A, class B, named_metric Metric>
inline constexpr bool are_bounded_distances<oriented_access<product_access<A, B, Metric, std::int64_t>>> =
    checks_range<typename product_access<A, B, Metric, std::int64_t>::arithmetic, std::int64_t>;

template <class Job>
Job saturating(Job job) {
  job.from.x.ring.saturates = true;
  job.from.x.math.saturates = true;
  return job;
}

/// Calls `run(job)`, or if `job` keeps only the least of such distances, runs it on saturating ones and checks those.
template <class Job, class Run>
void checking_winners(call& /*caller*/, const Job& job, const Run& run) {
  run(job);
}

template <class From, class Run>
  requires are_bounded_distances<From>
void checking_winners(call& caller, const extreme_job<From, std::int64_t>& job, const Run& run) {
  if (job.fold.greatest) return run(job);
  const index results = job.whole ? 1 : job.shape.rows;
  auto search = saturating(job);
  const scratch<std::int64_t> least(caller, job.sink.values.data == nullptr ? results : 0);
  if (least.data() != nullptr) search.sink.values = {least.data(), results, 1};
  run(search);
  require_unsaturated(caller, read_only(search.sink.values), {1, results});
}

template <class From, class Run>
  requires are_bounded_distances<From>
void checking_winners(call& caller, const rank_job<From, ascending>& job, const Run& run) {
  if (job.order.reversed || job.values.data == nullptr) return run(job);
  run(saturating(job));
  require_unsaturated(caller, read_only(job.values), {job.shape.rows, job.keep});
}

}  // namespace weft::detail

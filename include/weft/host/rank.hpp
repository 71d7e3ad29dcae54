// The top_k that `automatic` takes on the `cpu` back end.
#pragma once

#include "weft/custom/fused/readers.hpp"
#include "weft/host/sort.hpp"
#include "weft/library/sort.hpp"

namespace weft::detail {

template <class From, class Less>
void rank_by_insertion(call& caller, const rank_job<From, Less>& job) {
  using value = typename From::value_type;
  const rank_reader<value, Less> reader{job.order, job.values, job.positions, static_cast<int>(job.keep)};
  caller.took("insertion");
  for_each_index(caller, job.shape.rows, [&](index line) {
    typename rank_reader<value, Less>::template memory<1> list;
    auto progress = reader.start(list, 0);
    slots<value, 1> next;
    for (index position = 0; position < job.shape.cols; ++position) {
      next[0] = job.from(line, position);
      reader.take(progress, position, next);
    }
    reader.finish(progress, line, 0);
  });
}

template <class From, class Less>
void run_on_host(call& caller, const rank_job<From, Less>& job) {
  if constexpr (suits_host_sort<From, Less>) {
    if (!keeps_few(job) || job.shape.cols >= 256 * job.keep) return sort_on_host(caller, job);
  } else {
    if (!keeps_few(job)) return run_library(caller, job);
  }
  rank_by_insertion(caller, job);
}

template <class From, class Less>
  requires suits_host_sort<From, Less>
void run_on_host(call& caller, const sort_job<From, Less>& job) {
  sort_on_host(caller, rank_job<From, Less>{job.from, job.to, {}, job.shape, job.shape.cols, job.order});
}

}  // namespace weft::detail

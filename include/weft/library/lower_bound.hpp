// lower_bound under `library`: Thrust's binary search for each value.
#pragma once

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include "weft/detail/device/jobs.hpp"
#include "weft/library/iterators.hpp"
#include "weft/library/pipeline.hpp"

namespace weft::detail {

/// Compares the sorted element at a position with a value.
template <class Sorted, class Less>
struct is_before {
  Sorted sorted;
  Less less;

  template <class T>
  WEFT_DEVICE bool operator()(index position, const T& value) const {
    return less(sorted(0, position), value);
  }
};

template <class Sorted, class Values, class Less>
struct search_one {
  lower_bound_job<Sorted, Values, Less> job;

  WEFT_DEVICE void operator()(index n) const {
    const index row = job.shape.rows == 1 ? 0 : n / job.shape.cols;
    const index col = n - row * job.shape.cols;
    const thrust::counting_iterator<index> first(0);
    const kernel_only<bool, is_before<Sorted, Less>> before{{job.sorted, job.less}};
    job.to(row, col) = *thrust::lower_bound(thrust::seq, first, first + job.length, job.from(row, col), before);
  }
};

template <class Sorted, class Values, class Less>
void run_library(call& caller, const lower_bound_job<Sorted, Values, Less>& job) {
  caller.took("thrust::lower_bound");
  for_each_index(caller, job.shape.size(), search_one<Sorted, Values, Less>{job});
}

}  // namespace weft::detail

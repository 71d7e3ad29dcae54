// copy, fill and transform as one thrust::for_each.
#pragma once

#include "weft/core/numbers.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/library/pipeline.hpp"

namespace weft::detail {

template <class From, class To>
struct copy_element {
  copy_job<From, To> job;

  WEFT_DEVICE void operator()(index n) const {
    const index row = job.shape.rows == 1 ? 0 : n / job.shape.cols;
    const index col = n - row * job.shape.cols;
    job.to(row, col) = convert<typename To::value_type>(job.from(row, col));
  }
};

template <class From, class To>
void run_library(call& caller, const copy_job<From, To>& job) {
  caller.took("thrust::for_each");
  for_each_index(caller, job.shape.size(), copy_element<From, To>{job});
}

}  // namespace weft::detail

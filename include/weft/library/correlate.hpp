// correlate as one thrust::for_each.
#pragma once

#include "weft/detail/device/correlation.hpp"
#include "weft/library/pipeline.hpp"

namespace weft::detail {

template <class From, class Weights, class Sum, class Out, class Edge>
void run_library(call& caller, const correlate_job<From, Weights, Sum, Out, Edge>& job) {
  caller.took("thrust::for_each");
  for_each_index(caller, job.shape.size(), correlate_element<correlate_job<From, Weights, Sum, Out, Edge>>{job});
}

}  // namespace weft::detail

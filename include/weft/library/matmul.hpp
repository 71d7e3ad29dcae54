// The product under `library`: cuBLAS where it has the types and layout, and otherwise a thread for each output.
#pragma once

#include "weft/detail/device/products/terms.hpp"
#include "weft/library/blas.hpp"
#include "weft/library/pipeline.hpp"

namespace weft::detail {

template <class Job, class Arithmetic>
struct product_element {
  Job job;
  Arithmetic math;

  WEFT_DEVICE void operator()(index n) const {
    const index i = n / job.shape.n;
    const index j = n - i * job.shape.n;
    store_sum(math, sum_of_terms(math, job.a, job.b, i, job.diagonal ? i : j, job.shape.k), job.adds, job.c(i, j));
  }
};

template <class A, class B, class C, class Ring>
void run_library(call& caller, const product_job<A, B, C, Ring>& job) {
  using job_type = product_job<A, B, C, Ring>;
  if (try_blas_job(caller, job)) return;
  caller.took("thrust::for_each");
  for_each_index(caller, job.shape.m * job.shape.n,
                 product_element<job_type, decltype(arithmetic_of(job))>{job, arithmetic_of(job)});
}

}  // namespace weft::detail

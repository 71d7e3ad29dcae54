// What every path of correlate shares.
#pragma once

#include "weft/detail/device/edges.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/detail/device/operators.hpp"

namespace weft::detail {

/// Element (`row`, `col`) of a job's input, however far outside that lies.
template <class Job>
WEFT_DEVICE WEFT_INLINE typename Job::sum read_padded(const Job& job, index row, index col) {
  if constexpr (std::same_as<decltype(job.edge), wrap_t>) {
    if (row < -job.shape.rows || row >= 2 * job.shape.rows) row %= job.shape.rows;
    if (col < -job.shape.cols || col >= 2 * job.shape.cols) col %= job.shape.cols;
  }
  return read_with_edge<typename Job::sum>(job.from, job.shape, job.edge, row, col);
}

template <class Sum>
WEFT_DEVICE WEFT_INLINE void add_weighted(Sum& sum, const Sum& weight, const Sum& x) {
  sum = convert<Sum>(plus{}(sum, multiplies{}(weight, x)));
}

/// Computes one element of a correlate_job.
template <class Job>
struct correlate_element {
  using sum = typename Job::sum;

  Job job;

  WEFT_DEVICE void operator()(index n) const {
    const index row = n / job.shape.cols;
    const index col = n - row * job.shape.cols;
    const index top = row - job.reach.rows / 2;
    const index left = col - job.reach.cols / 2;
    const bool inside =
        top >= 0 && left >= 0 && top + job.reach.rows <= job.shape.rows && left + job.reach.cols <= job.shape.cols;
    sum total{};
    for (index i = 0; i < job.reach.rows; ++i) {
      for (index j = 0; j < job.reach.cols; ++j) {
        const auto weight = convert<sum>(job.weights(i, j));
        if (weight == sum{}) continue;
        add_weighted(total, weight,
                     inside ? convert<sum>(job.from(top + i, left + j)) : read_padded(job, top + i, left + j));
      }
    }
    job.to(row, col) = convert<typename decltype(job.to)::value_type>(total);
  }
};

}  // namespace weft::detail

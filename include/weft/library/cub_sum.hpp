// The sum of one stored line by CUB, element by element, which is quicker than in runs. Only the compiled instances
// include this.
#pragma once

#include <cub/device/device_reduce.cuh>

#include <cstddef>

#include "weft/library/reduce.hpp"

namespace weft::detail {

template <class Wide, class From>
struct widened_element {
  From from;
  WEFT_HOST_DEVICE Wide operator()(index n) const { return convert<Wide>(from(0, n)); }
};

template <class Wide>
struct wrapping_sum {
  WEFT_HOST_DEVICE Wide operator()(Wide x, Wide y) const { return plus{}(x, y); }
};

template <class Wide, class Sum>
struct deliver_total {
  const Wide* total;
  store_total<Sum, plus> sink;
  WEFT_DEVICE void operator()(index line) const { sink(line, convert<Sum>(*total)); }
};

template <class T, class Sum>
void run_library(call& caller, const reduce_job<strided<const T>, Sum, plus>& job) {
  using from = strided<const T>;
  if (job.shape.rows > 1) return run_library<from, operator_fold<Sum, plus>, store_total<Sum, plus>>(caller, job);
  caller.took("cub::DeviceReduce");
  using wide = std::conditional_t<std::floating_point<Sum>, double, Sum>;  // Each of CUB's threads adds a long run.
  const scratch<wide> total(caller, 1);
  with_workspace(caller, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceReduce::TransformReduce(
        workspace, bytes, thrust::counting_iterator<index>(0), total.data(), job.shape.cols, wrapping_sum<wide>{},
        widened_element<wide, from>{job.from}, wide{}, or_legacy(caller.stream()));
  });
  for_each_index(caller, 1, deliver_total<wide, Sum>{total.data(), job.sink});
}

}  // namespace weft::detail

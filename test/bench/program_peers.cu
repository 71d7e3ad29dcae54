#include "program_peers.hpp"

#include <thrust/binary_search.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include "weft/detail/runtime/cuda_check.hpp"

namespace bench {

using weft::detail::check;

template <class T>
void program_peers::unique_counts(const T* x, int n, T* sorted, T* values, int* counts, int* runs) const {
  std::size_t bytes = room;
  check(cub::DeviceRadixSort::SortKeys(workspace, bytes, x, sorted, n), "bench");
  check(cub::DeviceRunLengthEncode::Encode(workspace, bytes, sorted, values, counts, runs, n), "bench");
}

template void program_peers::unique_counts(const int*, int, int*, int*, int*, int*) const;
template void program_peers::unique_counts(const float*, int, float*, float*, int*, int*) const;

void program_peers::histogram(const float* x, int n, int* counts, int bins, float low, float high) const {
  std::size_t bytes = room;
  check(cub::DeviceHistogram::HistogramEven(workspace, bytes, x, counts, bins + 1, low, high, n), "bench");
}

void program_peers::lower_bound(const float* sorted, int length, const float* values, int n, std::int64_t* out) {
  thrust::lower_bound(thrust::cuda::par_nosync, sorted, sorted + length, values, values + n, out);
}

}  // namespace bench

#include "line_peers.hpp"

#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <new>

#include "blas.hpp"
#include "weft/detail/runtime/cuda_check.hpp"

namespace bench {
namespace {

/// Hands Thrust the workspace, which keeps cudaMalloc out of its times.
struct arena {
  using value_type = char;

  char* next;
  std::size_t room;

  char* allocate(std::ptrdiff_t bytes) {
    const std::size_t taken = (static_cast<std::size_t>(bytes) + 255) / 256 * 256;
    if (taken > room) throw std::bad_alloc();
    room -= taken;
    next += taken;
    return next - taken;
  }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) {}
};

struct divided_by {
  int divisor;
  __host__ __device__ int operator()(int n) const { return n / divisor; }
};

struct multiplied_by {
  int factor;
  __host__ __device__ int operator()(int n) const { return n * factor; }
};

struct column_major {
  const float* x;
  int rows;
  int cols;
  __host__ __device__ float operator()(int n) const { return x[n % rows * cols + n / rows]; }
};

struct outer_element {
  const float* a;
  const float* b;
  int cols;
  __host__ __device__ float operator()(int n) const { return a[n / cols] + b[n % cols]; }
};

struct twice {
  __host__ __device__ float operator()(float x) const { return x + x; }
};

thrust::counting_iterator<int> counter() { return thrust::counting_iterator<int>(0); }

template <class F>
auto each(F f) {
  return thrust::make_transform_iterator(counter(), f);
}

void check(cudaError_t status) { weft::detail::check(status, "peer"); }

}  // namespace

void line_peers::sum_by_key(bool of_columns, float* sums) const {
  arena memory{workspace, room};
  const auto keys = each(divided_by{of_columns ? rows : cols});
  const auto sum = [&](auto values) {
    thrust::reduce_by_key(thrust::cuda::par_nosync(memory), keys, keys + rows * cols, values,
                          thrust::make_discard_iterator(), sums);
  };
  of_columns ? sum(each(column_major{x, rows, cols})) : sum(x);
}

void line_peers::segmented_sum(float* sums) const {
  std::size_t bytes = room;
  const auto starts = each(multiplied_by{cols});
  check(cub::DeviceSegmentedReduce::Sum(workspace, bytes, x, sums, rows, starts, starts + 1));
}

void line_peers::segmented_argmin(void* pairs) const {
  std::size_t bytes = room;
  const auto starts = each(multiplied_by{cols});
  auto* const out = static_cast<cub::KeyValuePair<int, float>*>(pairs);
  check(cub::DeviceSegmentedReduce::ArgMin(workspace, bytes, x, out, rows, starts, starts + 1));
}

void line_peers::scan_by_key(float* out) const {
  arena memory{workspace, room};
  const auto keys = each(divided_by{cols});
  thrust::inclusive_scan_by_key(thrust::cuda::par_nosync(memory), keys, keys + rows * cols, x, out);
}

void line_peers::whole_scan(float* out) const {
  std::size_t bytes = room;
  check(cub::DeviceScan::InclusiveSum(workspace, bytes, x, out, rows * cols));
}

void line_peers::segmented_sort(float* out) const {
  std::size_t bytes = room;
  const auto starts = each(multiplied_by{cols});
  check(cub::DeviceSegmentedSort::SortKeys(workspace, bytes, x, out, rows * cols, rows, starts, starts + 1));
}

void line_peers::doubled(float* out) const {
  thrust::transform(thrust::cuda::par_nosync, x, x + rows * cols, out, twice{});
}

void line_peers::outer_sum(const float* a, const float* b, float* out) const {
  thrust::transform(thrust::cuda::par_nosync, counter(), counter() + rows * cols, out, outer_element{a, b, cols});
}

void line_peers::transpose(float* out) const {
  thrust::transform(thrust::cuda::par_nosync, counter(), counter() + rows * cols, out, column_major{x, rows, cols});
}

void line_peers::geam_transpose(float* out) const {
  const float one = 1;
  const float zero = 0;
  cublasSgeam(blas_handle(), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, x, cols, &zero, out, rows, out, rows);
}

namespace thrust_calls {

float sum(const float* x, int n) { return thrust::reduce(thrust::device, x, x + n); }
std::ptrdiff_t argmin(const float* x, int n) { return thrust::min_element(thrust::device, x, x + n) - x; }
void scan(const float* x, int n, float* out) { thrust::inclusive_scan(thrust::device, x, x + n, out); }
void sort(float* x, int n) { thrust::stable_sort(thrust::device, x, x + n); }
void doubled(const float* x, int n, float* out) { thrust::transform(thrust::device, x, x + n, out, twice{}); }

}  // namespace thrust_calls
}  // namespace bench

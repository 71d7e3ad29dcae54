// What the card can do: the rate of each semiring's step with its operands already on the chip.
#include <cuda_runtime.h>

#include "bench.hpp"
#include "random.hpp"

namespace bench {
namespace {

template <class T>
struct multiply_add {
  __device__ T operator()(T sum, T a, T b) const { return a * b + sum; }
};
struct add_min {
  __device__ float operator()(float sum, float a, float b) const { return fminf(sum, a + b); }
  __device__ int operator()(int sum, int a, int b) const { return __viaddmin_s32(a, b, sum); }
};

constexpr int steps = 8192;
constexpr int threads = 256;
constexpr int side = 8;

template <class T, class Step>
__global__ void __launch_bounds__(threads) step_for_ever(T* values, Step step) {
  alignas(16) __shared__ T operands[threads];
  operands[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  T sums[side * side] = {};
  for (int first = 0; first < steps; first += 8) {
    const T* from = operands + (first & 8) * 16;
#pragma unroll
    for (int e = 0; e < 8 * side * side; ++e) {
      const int k = e / (side * side);
      sums[e % (side * side)] =
          step(sums[e % (side * side)], from[k * 16 + e / side % side], from[k * 16 + side + e % side]);
    }
  }
#pragma unroll
  for (int e = 0; e < side * side; ++e) values[(e + 1) * threads + threadIdx.x] = sums[e];
}

template <class T, class Step>
void ceiling(const char* job, Step step) {
  constexpr int blocks = 132 * 8;
  auto values = random_matrix<T>(side * side + 1, threads, 1);
  race(job, "on chip", operations(2.0 * blocks * threads * steps * side * side),
       {{"ceiling", [&] { step_for_ever<<<blocks, threads>>>(values.data(), step); }}});
}

const group ceilings("ceilings", [] {
  ceiling<float>("float", multiply_add<float>{});
  ceiling<unsigned>("int32", multiply_add<unsigned>{});
  ceiling<std::uint64_t>("int64", multiply_add<std::uint64_t>{});
  ceiling<float>("float min-plus", add_min{});
  ceiling<int>("int32 min-plus", add_min{});
});

}  // namespace
}  // namespace bench

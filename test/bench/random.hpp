// Random inputs, made on the GPU. Zeros and constants run faster than real data.
#pragma once

#include <cstdint>
#include <type_traits>

#include "weft/containers/matrix.hpp"
#include "weft/core/numbers.hpp"

namespace bench {

__device__ inline std::uint64_t scramble(std::uint64_t x) {
  for (int round = 0; round < 3; ++round) x = (x ^ (x >> 29)) * 0x9e3779b97f4a7c15 + 1;
  return x ^ (x >> 32);
}

/// Signed integers of `bits` bits, or reals in [-1, 1).
template <class T>
struct uniform {
  int bits = 8 * sizeof(T);

  __device__ T operator()(std::uint64_t random) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<std::int64_t>(random) >> (64 - bits));
    } else {
      return static_cast<T>(static_cast<double>(random >> 11) * 0x1p-52 - 1);
    }
  }
};

template <class T, class Draw>
__global__ void draw_each(T* values, weft::index count, std::uint64_t seed, Draw draw) {
  const weft::index n = weft::index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (n < count) values[n] = draw(scramble(static_cast<std::uint64_t>(n) + (seed << 40)));
}

template <class T, class Draw = uniform<T>>
weft::matrix<T> random_matrix(weft::index rows, weft::index cols, std::uint64_t seed, Draw draw = {}) {
  weft::matrix<T> m(rows, cols, weft::uninitialized);
  draw_each<<<static_cast<unsigned>(m.size() / 256 + 1), 256>>>(m.data(), m.size(), seed, draw);
  return m;
}

}  // namespace bench

// Checks of what a line algorithm left behind, by one plain kernel that shares no code with Weft's.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "bench.hpp"
#include "weft/containers/borrowed.hpp"
#include "weft/containers/transfers.hpp"
#include "weft/core/numbers.hpp"

namespace bench {

template <class F>
__global__ void add_up(index count, F f, double* result) {
  double mine = 0;
  for (index n = index{blockIdx.x} * blockDim.x + threadIdx.x; n < count; n += index{gridDim.x} * blockDim.x) {
    mine += static_cast<double>(f(n));
  }
  if (mine != 0) atomicAdd(result, mine);
}

/// The sum of `f(n)` for each n below `count`.
template <class F>
double total(index count, F f) {
  weft::vector<double> result(1);
  add_up<<<512, 256>>>(count, f, result.data());
  return weft::to_host(result)[0];
}

/// Elements of any type at a stride, read as doubles. Being one type, it keeps the checks to one kernel each.
struct numbers {
  enum class kind { uint8, half, float32, float64, int32, int64 };

  const void* first;
  kind type;
  index size;
  index stride;

  template <class T>
  numbers(const T* data, index count, index step = 1) : first(data), type(kind_of<T>()), size(count), stride(step) {}

  __device__ double operator[](index n) const {
    const index at = n * stride;
    switch (type) {
      case kind::uint8: return static_cast<const std::uint8_t*>(first)[at];
      case kind::half: return static_cast<float>(static_cast<const __half*>(first)[at]);
      case kind::float32: return static_cast<const float*>(first)[at];
      case kind::float64: return static_cast<const double*>(first)[at];
      case kind::int32: return static_cast<const int*>(first)[at];
      case kind::int64: break;
    }
    return static_cast<double>(static_cast<const index*>(first)[at]);
  }

  /// What storing `x` in one of these elements would leave there.
  __device__ double stored(double x) const {
    if (type == kind::uint8) return static_cast<int>(x) % 256;
    if (type == kind::half) return static_cast<float>(__double2half(x));
    return type == kind::float32 ? static_cast<float>(x) : x;
  }

 private:
  template <class T>
  static constexpr kind kind_of() {
    if (std::is_integral_v<T>) return sizeof(T) == 1 ? kind::uint8 : (sizeof(T) == 4 ? kind::int32 : kind::int64);
    return sizeof(T) == 2 ? kind::half : (sizeof(T) == 4 ? kind::float32 : kind::float64);
  }
};

inline double fetch(numbers x, index at) {
  return total(1, [=] __device__(index) -> double { return x[at]; });
}

/// The sum of the first `count` elements, each less `origin`, to the power 1 or 2.
inline double moment(numbers x, index count, double origin, int power) {
  return total(count, [=] __device__(index n) -> double { return (x[n] - origin) * (power == 2 ? x[n] - origin : 1); });
}

/// Whether `got` is the sum of the first `count` elements, as nearly as floats can add them.
inline bool is_sum(double got, numbers x, index count) {
  return std::abs(got - moment(x, count, 0, 1)) <= 1e-4 * std::sqrt(moment(x, count, 0, 2));
}

inline bool is_dot(double got, numbers x, numbers y) {
  const double wanted = total(x.size, [=] __device__(index n) -> double { return x[n] * y[n]; });
  return std::abs(got - wanted) <= 1e-5 * std::sqrt(static_cast<double>(x.size));
}

inline bool is_variance(double got, numbers x) {
  const auto count = static_cast<double>(x.size);
  const double wanted = moment(x, x.size, moment(x, x.size, 0, 1) / count, 2) / count;
  return std::abs(got - wanted) <= 1e-5 * wanted;
}

/// Whether the element at `position` has the given rank in a stable sort: ascending if `sign` is 1, descending if -1.
inline bool has_rank(double position, numbers x, index rank, double sign) {
  if (!(position >= 0 && position < static_cast<double>(x.size))) return false;
  const auto at = static_cast<index>(position);
  const auto comes_before = [=] __device__(index n) -> bool {
    return sign * x[n] < sign * x[at] || (x[n] == x[at] && n < at);
  };
  return total(x.size, comes_before) == static_cast<double>(rank);
}

inline bool is_scan(numbers got, numbers x) {
  return is_sum(fetch(got, x.size - 1), x, x.size) && is_sum(fetch(got, x.size / 2), x, x.size / 2 + 1);
}

inline bool is_softmax(numbers got, numbers x) {
  const double sum = total(x.size, [=] __device__(index n) -> double { return exp(x[n]); });
  return total(x.size, [=] __device__(index n) -> bool { return !(fabs(got[n] * sum / exp(x[n]) - 1) < 1e-5); }) == 0;
}

/// Whether `got` is in order, and has the sum of squares of `x`.
inline bool is_sorted_from(numbers got, numbers x) {
  const double squares = moment(x, x.size, 0, 2);
  return total(x.size - 1, [=] __device__(index n) -> bool { return !(got[n] <= got[n + 1]); }) == 0 &&
         std::abs(moment(got, x.size, 0, 2) - squares) <= 1e-11 * squares;
}

// These three take whole matrices.

inline bool is_doubled(numbers got, numbers x) {
  return total(x.size, [=] __device__(index n) -> bool { return got[n] != got.stored(2 * x[n]); }) == 0;
}

inline bool is_outer_sum(numbers got, numbers a, numbers b) {
  const auto wrong = [=] __device__(index n) -> bool { return got[n] != got.stored(a[n / b.size] + b[n % b.size]); };
  return total(got.size, wrong) == 0;
}

inline bool is_transpose(numbers got, numbers x, index rows, index cols) {
  return total(x.size, [=] __device__(index n) -> bool { return got[n % cols * rows + n / cols] != x[n]; }) == 0;
}

}  // namespace bench

// The product that `automatic` takes on the `cpu` back end: blocked loops that the compiler vectorises.
#pragma once

#include "weft/detail/device/products/terms.hpp"
#include "weft/detail/device/slots.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/detail/runtime/first_exception.hpp"
#include "weft/host/vector_product.hpp"

namespace weft::detail {

template <class Job, class Arithmetic>
class host_product {
  using left = typename Arithmetic::left;
  using right = typename Arithmetic::right;
  using sum = typename Arithmetic::sum;

  // A block of b stays in the L2 cache while the rows of a pass over it, and a row of sums in L1.
  static constexpr int width = max_of(1, static_cast<int>(1024 / sizeof(sum)));
  static constexpr index depth = 256;
  static constexpr index height = 128;

 public:
  static void run(const call& caller, const Job& job, const Arithmetic& math) {
    const index m = job.shape.m;  // Clang cannot take structured bindings into an OpenMP region.
    const index n = job.shape.n;
    const index k = job.shape.k;
    const index strip = min_of<index>(n, width);
    const scratch<right> packed(caller, k * strip);
    const scratch<sum> sums(caller, m * strip);
    for (index col = 0; col < n; col += width) {
      const host_product part{job, math, col, min_of<index>(width, n - col), packed.data(), sums.data()};
      first_exception failure;
#pragma omp parallel if (m * k * strip > 65536)
      {
#pragma omp for
        for (index p = 0; p < k; ++p) failure.attempt([&] { part.pack(p); });
#pragma omp for schedule(dynamic)
        for (index row = 0; row < m; row += height) {
          failure.attempt([&] { part.multiply(row, min_of(row + height, m)); });
        }
      }
      failure.rethrow();
    }
  }

  const Job& job;
  const Arithmetic& math;
  index first_col;
  index cols;
  right* packed;  ///< k x cols.
  sum* sums;      ///< m x cols.

 private:
  void pack(index p) const {
    for (index j = 0; j < cols; ++j) packed[p * cols + j] = math.template enter<right>(job.b(p, first_col + j));
  }

  void multiply(index first_row, index end_row) const {
    for (index e = first_row * cols; e < end_row * cols; ++e) sums[e] = math.zero();
    for (index k0 = 0; k0 < job.shape.k; k0 += depth) {
      for (index i = first_row; i < end_row; ++i) add_slice(i, k0, min_of(k0 + depth, job.shape.k));
    }
    for (index i = first_row; i < end_row; ++i) {
      for (index j = 0; j < cols; ++j) store_sum(math, sums[i * cols + j], job.adds, job.c(i, first_col + j));
    }
  }

  /// A slice is summed apart and then merged, which keeps a long float sum accurate.
  void add_slice(index i, index first_k, index end_k) const {
    constexpr int group = 4;  // Steps taken for each trip of a sum through memory.
    const index count = cols;
    slots<sum, width> slice;
    slots<left, group> a;
    const right* b[group];
    int held = 0;
    for (int j = 0; j < count; ++j) slice[j] = math.zero();
    for (index p = first_k; p < end_k; ++p) {
      a[held] = math.template enter<left>(job.a(i, p));
      // What a user's own operator* makes of a 0 is not known.
      if constexpr (number<left> && number<right> && requires { math.annihilates(a[0]); }) {
        if (math.annihilates(a[held])) continue;
      }
      b[held] = packed + p * count;
      if (++held < group) continue;
      for (int j = 0; j < count; ++j) {
        sum s = slice[j];
        for (int g = 0; g < group; ++g) s = math.step(s, a[g], b[g][j]);
        slice[j] = s;
      }
      held = 0;
    }
    for (int g = 0; g < held; ++g) {
      for (int j = 0; j < count; ++j) slice[j] = math.step(slice[j], a[g], b[g][j]);
    }
    for (int j = 0; j < count; ++j) sums[i * count + j] = math.merge(sums[i * count + j], slice[j]);
  }
};

template <class A, class B, class C, class Ring>
void run_on_host(call& caller, const product_job<A, B, C, Ring>& job) {
  caller.took("blocked host loops");
  const auto math = arithmetic_of(job);
  using arithmetic = std::remove_const_t<decltype(math)>;
  using left = typename arithmetic::left;
  using right = typename arithmetic::right;
  using sum = typename arithmetic::sum;
  if constexpr (plain_number<left> && plain_number<right> &&
                std::same_as<arithmetic, ordinary_arithmetic<left, right, sum>>) {
    const auto [m, n, k] = job.shape;
    if (n == 1 && k > 0) {
      return multiply_by_vector<left, right, arithmetic>(caller, job.a, {m, k}, transposed(job.b), transposed(job.c),
                                                         job.adds);
    }
    if (m == 1 && k > 0) {
      return multiply_by_vector<right, left, arithmetic>(caller, transposed(job.b), {n, k}, job.a, job.c, job.adds);
    }
  }
  host_product<product_job<A, B, C, Ring>, arithmetic>::run(caller, job, math);
}

}  // namespace weft::detail

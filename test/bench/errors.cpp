// How far Weft's results are from the same jobs in double, measured as peer_jobs measures the Python peers'.
#include <algorithm>
#include <cmath>
#include <string>

#include "bench.hpp"
#include "blas.hpp"
#include "weft/weft.hpp"

namespace bench {
namespace {

namespace views = weft::views;

weft::matrix<float> uniform_floats(index rows, index cols, int seed) {
  return views::uniform<float>(rows, cols, seed) * 2.0F - 1.0F;
}

/// The root-mean-square error, over the root mean square of `exact`.
template <class Exact, class Got>
double relative_error(const Exact& exact, const Got& got) {
  return std::sqrt(weft::reduce((got - exact) * (got - exact)) / weft::reduce(exact * exact));
}

void float_product(int side) {
  const weft::matrix<float> a = uniform_floats(side, side, 1);
  const weft::matrix<float> b = uniform_floats(side, side, 2);
  const weft::matrix<double> exact = weft::matmul(weft::matrix<double>(a), weft::matrix<double>(b));
  weft::matrix<float> c = weft::matmul(a, b);
  report_error("float", std::to_string(side), "Weft", relative_error(exact, c));
  const float one = 1;
  const float zero = 0;
  weft::fill(c, 0.0F);
  cublasSgemm(blas_handle(), CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b.data(), side, a.data(), side, &zero,
              c.data(), side);
  report_error("float", std::to_string(side), "cuBLAS", relative_error(exact, c));
}

void row_sums(index cols) {
  const weft::matrix<float> x = uniform_floats((1 << 28) / cols, cols, 1);
  const weft::vector<double> exact = weft::reduce(weft::rows(weft::matrix<double>(x)));
  report_error("row sum", std::to_string(cols), "Weft", relative_error(exact, weft::reduce(weft::rows(x))));
}

/// Two sets of random points, and the distances of their first 2^28 pairs, stored in double.
struct point_sets {
  point_sets(index m, index n, index k)
      : x(uniform_floats(m, k, 1)),
        y(uniform_floats(n, k, 2)),
        exact(views::pairwise(weft::matrix<double>(views::submatrix(x, 0, 0, (1 << 28) / n, k)),
                              weft::matrix<double>(y), weft::squared_l2{})),
        shape(product_name(m, n, k)) {}

  auto distances() const { return views::pairwise(x, y, weft::squared_l2{}); }

  weft::matrix<float> x;
  weft::matrix<float> y;
  weft::matrix<double> exact;
  std::string shape;
};

/// Reports the share of rows that have another set of neighbours.
void neighbours(const char* job, const point_sets& points, index keep) {
  const auto sets_of = [&](const auto& distances) {
    weft::matrix<weft::value_t<decltype(distances)>> values(distances.rows(), keep);
    weft::matrix<index> found(distances.rows(), keep);
    if (keep == 1) {
      weft::argmin(weft::rows(distances), views::col(found, 0));
    } else {
      weft::top_k(weft::rows(distances), values, found, keep, std::less{});
      weft::sort(weft::rows(found));
    }
    return weft::to_host(found);
  };
  const std::vector<index> exact = sets_of(points.exact);
  const std::vector<index> got = sets_of(points.distances());
  double wrong = 0;
  for (index first = 0; first < std::ssize(exact); first += keep)
    wrong += std::equal(exact.begin() + first, exact.begin() + first + keep, got.begin() + first) ? 0 : 1;
  report_error(job, points.shape, "Weft", wrong / static_cast<double>(points.exact.rows()));
}

void density(const point_sets& points) {
  const weft::vector<double> exact = weft::reduce(weft::rows(exp(-8.0 * points.exact)));
  const weft::vector<float> all = weft::reduce(weft::rows(exp(-8.0F * points.distances())));
  const weft::vector<float> got = views::slice(all, {0, exact.size()});
  report_error("kernel density", points.shape, "Weft", relative_error(exact, got));
}

void run() {
  for (const int side : {4096, 8192}) float_product(side);
  row_sums(32);
  for (const index k : {3, 64}) neighbours("nearest", {1 << 20, 1024, k}, 1);
  neighbours("10 nearest", {1 << 14, 1 << 17, 64}, 10);
  density({1 << 20, 1 << 20, 3});
}

const group registered("errors", run);

}  // namespace
}  // namespace bench

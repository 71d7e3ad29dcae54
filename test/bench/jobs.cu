// Whole jobs on distances that are never stored. A sample of each result is checked against a loop on the host.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <numeric>

#include "../unit/measured_resource.hpp"
#include "bench.hpp"
#include "random.hpp"
#include "weft/weft.hpp"

namespace bench {
namespace {

/// Two sets of random points.
class point_sets {
 public:
  point_sets(index m, index n, index k) : x_(random_matrix<float>(m, k, 1)), y_(random_matrix<float>(n, k, 2)) {}

  auto distances() const { return weft::views::pairwise(x_, y_, weft::squared_l2{}); }
  work pairs() const { return {static_cast<double>(x_.rows() * y_.rows()) * 1e-9, "Gpair/s"}; }
  std::string shape() const { return product_name(x_.rows(), y_.rows(), x_.cols()); }

  /// Whether `is_right(row, its distances)` holds for 17 rows from the first to the last.
  bool sample(const std::function<bool(index, const std::vector<double>&)>& is_right) const {
    const std::vector<float> y = weft::to_host(y_);
    for (index part = 0; part <= 16; ++part) {
      const index row = (x_.rows() - 1) * part / 16;
      const std::vector<float> x = weft::to_host(weft::views::row(x_, row));
      std::vector<double> d(y.size() / x.size());
      for (std::size_t j = 0; j < d.size(); ++j) {
        for (std::size_t p = 0; p < x.size(); ++p)
          d[j] += (double{x[p]} - y[j * x.size() + p]) * (double{x[p]} - y[j * x.size() + p]);
      }
      if (!is_right(row, d)) return false;
    }
    return true;
  }

 private:
  weft::matrix<float> x_;
  weft::matrix<float> y_;
};

void report(const char* job, const point_sets& points, const std::vector<contender>& field) {
  const std::vector<timing> times = measure(job, points.shape(), points.pairs(), field);
  std::printf("%-22s %-18s", job, points.shape().c_str());
  for (std::size_t n = 0; n < field.size(); ++n) {
    std::printf(" | %s %.4g%s", field[n].name.c_str(), times[n].ms, times[n].right ? "" : " WRONG");
  }
  std::printf(" ms\n");
  std::fflush(stdout);
}

void neighbours(const char* job, index m, index n, index k, index keep) {
  const point_sets points(m, n, k);
  weft::matrix<float> values(m, keep);
  weft::matrix<index> found(m, keep);
  const auto are_nearest = [&](index row, const std::vector<double>& d) {
    std::vector<double> least(static_cast<std::size_t>(keep));
    std::ranges::partial_sort_copy(d, least);
    return std::ranges::equal(weft::to_host(weft::views::row(found, row)), least, [&](index j, double wanted) {
      return std::abs(d.at(static_cast<std::size_t>(j)) - wanted) <= 1e-6 * wanted;
    });
  };
  const auto under = [&](const char* name, const auto& policy) {
    const auto run = [&, policy] {
      if (keep == 1) return weft::argmin(policy, weft::rows(points.distances()), weft::views::col(found, 0));
      weft::top_k(policy, weft::rows(points.distances()), values, found, keep, std::less{});
    };
    return contender{name, run, [&] { return points.sample(are_nearest); }, [&] { weft::fill(found, 0); }};
  };
  report(job, points, {under("Weft", weft::automatic), under("portable", weft::custom.portable())});
}

struct gaussian {
  WEFT_HOST_DEVICE float operator()(float d) const { return std::exp(-8 * d); }
};

void density(index n) {
  const point_sets points(n, n, 3);
  weft::vector<float> sums(n);
  support::measured_resource memory;
  const auto sum_of = [&](const auto& terms) {
    memory.total = 0;
    weft::reduce(weft::automatic.with(memory), weft::rows(terms), sums);
  };
  const auto by_view = [&] { sum_of(exp(-8 * points.distances())); };
  const auto by_functor = [&] { sum_of(points.distances() | weft::views::transform(gaussian{})); };
  const auto spoil = [&] { weft::fill(sums, 0); };
  const auto is_right = [&] {
    const std::vector<float> got = weft::to_host(sums);
    return points.sample([&](index row, const std::vector<double>& d) {
      const double wanted =
          std::accumulate(d.begin(), d.end(), 0.0, [](double s, double x) { return s + std::exp(-8 * x); });
      return std::abs(got[static_cast<std::size_t>(row)] - wanted) <= 1e-6 * wanted;
    });
  };
  report("kernel density", points, {{"Weft", by_view, is_right, spoil}, {"functor", by_functor, is_right, spoil}});
  std::printf("%-41s | scratch %zu bytes\n", "", memory.total);
}

const group jobs("jobs", [] {
  neighbours("nearest", 1 << 20, 1024, 3, 1);
  neighbours("nearest", 1 << 20, 1024, 64, 1);
  neighbours("10 nearest", 1 << 14, 1 << 17, 64, 10);
  density(1 << 20);
});

}  // namespace
}  // namespace bench

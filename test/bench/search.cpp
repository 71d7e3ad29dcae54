// The best 10 points for each query, by each measure and in each type, and searches whose shortlists are useless.
// The first few queries are checked against their stored values, sorted.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>

#include "bench.hpp"
#include "track.hpp"
#include "weft/weft.hpp"

namespace bench {
namespace {

using weft::matrix;
namespace views = weft::views;

work pairs(index m, index n) { return {static_cast<double>(m * n) * 1e-9, "Gpair/s"}; }

/// From -1 to 1, or over the whole range of a byte.
template <class T>
matrix<T> random_points(index rows, index cols, std::uint64_t seed) {
  const float range = sizeof(T) == 1 ? 256 : 2;
  const matrix<float> reals = views::uniform<float>(rows, cols, seed) * range - (std::is_unsigned_v<T> ? 0 : range / 2);
  return matrix<T>(reals);
}

/// Whether the points `found` for the first queries have the values that the best of all points have.
template <class Metric, class Comp>
bool are_best(const matrix<float>& x, const matrix<float>& y, const matrix<index>& found, Metric metric, Comp comp) {
  const index queries = std::min<index>(x.rows(), 4);
  const matrix<float> all = views::pairwise(views::slice(x, {0, queries}, weft::all), y, metric);
  const std::vector<float> best = weft::to_host(weft::top_k(weft::rows(all), found.cols(), comp).values);
  const std::vector<float> got =
      weft::to_host(views::take(weft::rows(all), views::slice(found, {0, queries}, weft::all)));
  return std::ranges::equal(got, best, [](float a, float b) { return std::abs(a - b) <= 1e-5F * std::abs(b); });
}

template <class T, class Metric, class Comp>
contender best_ten(const char* name, const matrix<T>& x, const matrix<T>& y, matrix<index>& found, Metric metric,
                   Comp comp) {
  const auto distances = views::pairwise(x, y, metric);
  matrix<weft::value_t<decltype(distances)>> values(found.rows(), found.cols());
  return {name, [=, &found]() mutable { weft::top_k(weft::rows(distances), values, found, found.cols(), comp); },
          [=, &x, &y, &found] { return are_best(matrix<float>(x), matrix<float>(y), found, metric, comp); },
          [&] { weft::fill(found, 0); }};
}

template <class T>
void by_each_measure(const char* type, index m, index n, index k) {
  const matrix<T> x = random_points<T>(m, k, 1);
  const matrix<T> y = random_points<T>(n, k, 2);
  matrix<index> found(m, 10);
  race(type, product_name(m, n, k), m > 8 ? pairs(m, n) : bytes(static_cast<double>(y.size() * index{sizeof(T)})),
       {best_ten("squared_l2", x, y, found, weft::squared_l2{}, std::less{}),
        best_ten("dot", x, y, found, weft::plus_times{}, std::greater{}),
        best_ten("cosine", x, y, found, weft::cosine{}, std::less{})});
}

void in_each_type(index m, index n, index k) {
  by_each_measure<float>("float", m, n, k);
  by_each_measure<__half>("half", m, n, k);
  by_each_measure<__nv_bfloat16>("bf16", m, n, k);
  by_each_measure<std::int8_t>("int8", m, n, k);
  by_each_measure<std::uint8_t>("uint8", m, n, k);
}

void hard(const char* job, const matrix<float>& x, const matrix<float>& y) {
  matrix<index> found(x.rows(), 1);
  const auto under = [&](const char* name, const auto& policy) {
    const auto run = [&, policy] {
      weft::argmin(policy, weft::rows(views::pairwise(x, y, weft::squared_l2{})), views::col(found, 0));
    };
    return contender{name, run, [&] { return are_best(x, y, found, weft::squared_l2{}, std::less{}); },
                     [&] { weft::fill(found, y.rows() - 1); }};
  };
  race(job, product_name(x.rows(), y.rows(), x.cols()), pairs(x.rows(), y.rows()),
       {under("Weft", weft::automatic), under("portable", weft::custom.portable())});
}

const group search("search", [] {
  const copy_track copies;
  for (const index k : {128, 768}) {
    for (const index m : {1, 8, 10'000}) in_each_type(m, 1'000'000, k);
  }
  in_each_type(4096, 1 << 18, 768);

  const matrix<float> x = random_points<float>(8192, 64, 1);
  matrix<float> y = random_points<float>(16'384, 64, 2);
  hard("equal points", x, matrix<float>(y.rows(), y.cols(), 0.3F));
  hard("far queries", matrix<float>(x + 1000.0F), y);
  weft::set(y, 5, 0, 1e15F);
  hard("one far point", x, y);
});

}  // namespace
}  // namespace bench

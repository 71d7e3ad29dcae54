// Ten fused calls, none of them compiled into the library, and then two that are. test/bench/first_use runs it.
#include <chrono>
#include <cstdio>
#include <weft/weft.hpp>

namespace views = weft::views;

WEFT_FUNCTOR(noise, (weft::index i, weft::index j) { return static_cast<float>((i * 7919 + j * j) % 1009) / 1009; });
WEFT_FUNCTOR(decay, (float x) { return std::exp(-x); });
WEFT_FUNCTOR(nearer_half, (float a, float b) { return std::abs(a - 0.5F) < std::abs(b - 0.5F); });

/// Prints the milliseconds that the first call takes, and the least that one takes in five rounds of `repeats`.
void measure(const char* name, const auto& call, int repeats = 5) {
  const auto each_of = [&](int count) {
    const auto start = std::chrono::steady_clock::now();
    for (int n = 0; n < count; ++n) call();
    weft::synchronize();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / count;
  };
  const double first = each_of(1);
  double best = first;
  for (int round = 0; round < 5; ++round) best = std::min(best, each_of(repeats));
  std::printf("%-28s %9.1f %9.4f\n", name, first, best);
}

int main() try {
  constexpr weft::index n = 8192;
  weft::matrix<float> a(n, n), b(n, n, 1), c(n, n), points(8 * n, 3, 1);
  weft::matrix<int> whole(n / 2, n / 2, 3), square(n / 2, n / 2);
  weft::vector<float> lines(n), densities(8 * n), small(1000);
  measure("generate", [&] { weft::copy(views::generate(n, n, noise{}), a); });
  measure("a * 2 + b", [&] { weft::copy(a * 2 + b, c); });
  measure("1,000 elements, queued", [&] { weft::copy(small + 1.0F, small); }, 1000);
  measure("row sums of a * b", [&] { weft::reduce(weft::rows(a * b), lines); });
  measure("column variances of a - b", [&] { weft::variance(weft::cols(a - b), lines); });
  measure("row scans of a / b", [&] { weft::inclusive_scan(weft::rows(a / b), c); });
  measure("row softmax of a * 4", [&] { weft::softmax(weft::rows(a * 4), c); });
  measure("row sorts by a functor", [&] { weft::sort(weft::rows(c), nearer_half{}); });
  measure("int32 product of a view", [&] { weft::matmul(whole + 1, whole, square); });
  const auto distances = views::pairwise(points, points, weft::squared_l2{});
  measure("kernel density", [&] { weft::mean(weft::rows(distances | views::transform(decay{})), densities); });
  measure("int32 product, compiled in", [&] { weft::matmul(whole, whole, square); });
  measure("row sums, compiled in", [&] { weft::reduce(weft::rows(a), lines); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

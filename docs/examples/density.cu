// A Gaussian kernel density at each point: the row means of a matrix that is never stored.
// Usage: density [points.npy | points.mtx [bandwidth]], with a point in each row. With no file, it uses a 13^3 lattice.
#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>
#include <string>
#include <weft/weft.hpp>

namespace views = weft::views;

int main(int argc, char** argv) try {
  const auto lattice = [] WEFT_HOST_DEVICE(weft::index i, weft::index axis) {
    return static_cast<float>(i / (axis == 0 ? 169 : (axis == 1 ? 13 : 1)) % 13);
  };
  const weft::matrix<float> points = argc > 1 ? weft::load<float>(argv[1]) : views::generate(2197, 3, lattice);
  const float bandwidth = argc > 2 ? std::stof(argv[2]) : 4;

  const auto gaussian = [=] WEFT_HOST_DEVICE(float d) { return std::exp(d * (-0.5F / (bandwidth * bandwidth))); };
  const auto weights =
      weft::mean(weft::rows(views::pairwise(points, points, weft::squared_l2{}) | views::transform(gaussian)));

  const double volume = std::pow(std::sqrt(2 * std::numbers::pi) * bandwidth, static_cast<double>(points.cols()));
  std::printf("The density is greatest at point %lld, where it is %.3e\n",
              static_cast<long long>(weft::argmax(weights)), weft::max(weights) / volume);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

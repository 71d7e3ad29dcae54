// A Gaussian kernel density at each point: the row means of a matrix that is never stored.
// Usage: density [points.npy | points.mtx [bandwidth]], with a point in each row. With no file, it uses a 13^3 lattice.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <numbers>
#include <weft/weft.hpp>

namespace views = weft::views;

int main(int argc, char** argv) try {
  const auto lattice = as_col(views::iota(2197)) / as_row(weft::vector<int>{169, 13, 1}) % 13;
  weft::matrix<float> points = argc > 1 ? weft::load<float>(argv[1]) : lattice;
  if (points.rows() == 1) points = views::transpose(points);  // A list of numbers loads as one row.
  const float bandwidth = argc > 2 ? std::strtof(argv[2], nullptr) : 4;
  if (!(bandwidth > 0)) throw weft::value_error("density: the bandwidth must be a positive number");

  const auto distances = views::pairwise(points, points, weft::squared_l2{});
  const auto weights = weft::mean(weft::rows(exp(distances * (-0.5F / (bandwidth * bandwidth)))));
  const double peak = weft::max(weights);
  if (std::isnan(peak)) throw weft::value_error("density: the points must be finite");

  // In hundreds of dimensions the density itself is too small for a double.
  const double log_volume = static_cast<double>(points.cols()) * std::log(std::sqrt(2 * std::numbers::pi) * bandwidth);
  std::printf("The density is greatest at point %lld, where its logarithm is %.3f\n",
              static_cast<long long>(weft::argmax(weights)), std::log(peak) - log_volume);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

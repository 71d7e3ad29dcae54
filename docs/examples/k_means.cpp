// Lloyd's k-means with ten clusters, starting from the first ten points.
// Usage: k_means [points.npy | points.mtx], with a point in each row. With no file, it clusters points on a spiral.
#include <cmath>
#include <cstdio>
#include <exception>
#include <weft/weft.hpp>

namespace views = weft::views;

WEFT_FUNCTOR(
    spiral, (weft::index i, weft::index axis) {
      const auto along = static_cast<double>(i * 37 % 1000) / 100;
      return along * (axis == 0 ? std::cos(along) : std::sin(along));
    });

int main(int argc, char** argv) try {
  weft::matrix<double> points = argc > 1 ? weft::load<double>(argv[1]) : views::generate(1000, 2, spiral{});
  if (points.rows() == 1) points = views::transpose(points);  // A list of numbers loads as one row.
  if (points.rows() < 10) throw weft::shape_error("k_means: ten clusters need at least ten points");

  weft::matrix<double> centres = views::submatrix(points, 0, 0, 10, points.cols());
  weft::vector<double> sizes;
  double before = weft::infinity<double>;
  for (int round = 1;; ++round) {
    const auto distances = weft::rows(views::pairwise(points, centres, weft::squared_l2{}));
    const double inertia = weft::reduce(weft::min(distances));
    if (!std::isfinite(inertia)) throw weft::value_error("k_means: the points must be finite");
    std::printf("Round %d: inertia %.3f\n", round, inertia);
    const weft::matrix<double> members = as_col(views::iota(10)) == as_row(weft::argmin(distances));
    sizes = weft::reduce(weft::rows(members));
    if (!(inertia < before)) break;
    before = inertia;
    centres = where(as_col(sizes) > 0, views::product(members, points) / as_col(sizes), centres);
  }
  std::printf("Sizes:");
  for (const double size : weft::to_host(sizes)) std::printf(" %.0f", size);
  std::printf("\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

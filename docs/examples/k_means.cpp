// Lloyd's k-means with ten clusters, starting from the first ten points. k_means.py is the same in NumPy.
// Usage: k_means [points.npy | points.mtx], with a point in each row. With no file, it clusters points on a spiral.
#include <cmath>
#include <cstdio>
#include <exception>
#include <weft/weft.hpp>

using namespace weft;

static matrix<double> spiral() {
  const auto along = as_col(views::iota(1000) * 37 % 1000 / 100.0);
  return along * views::hstack(cos(along), sin(along));
}

int main(int argc, char** argv) try {
  matrix<double> points = argc > 1 ? load<double>(argv[1]) : spiral();
  if (points.rows() == 1) points = views::transpose(points);  // A list of numbers loads as one row.
  if (points.rows() < 10) throw shape_error("k_means: ten clusters need at least ten points");
  if (!all_of(isfinite(points))) throw value_error("k_means: the points must be finite");

  matrix<double> centres = views::slice(points, {0, 10}, all);
  vector<weft::index> labels;
  double before = infinity<double>;
  for (int round = 1;; ++round) {
    labels = argmin(rows(views::pairwise(points, centres, squared_l2{})));
    const double inertia = reduce(pow(points - views::gather(centres, labels), 2));
    std::printf("Round %d: inertia %.3f\n", round, inertia);
    if (!(inertia < before)) break;
    before = inertia;
    const matrix<double> means = mean(groups(points, labels, 10));
    centres = where(isnan(means), centres, means);  // An empty cluster stays where it is.
  }
  std::printf("Sizes:");
  for (const long size : to_host(bincount(labels, 10))) std::printf(" %ld", size);
  std::printf("\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

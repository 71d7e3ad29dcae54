// Labels points by a vote of their k nearest among the first two thirds, or the first thousand at most. Plain C++.
// Usage: classify [points.npy], with a label for each row in points_labels.npy. With no file, it labels a chessboard.
#include <algorithm>
#include <exception>
#include <filesystem>
#include <functional>
#include <iostream>
#include <weft/weft.hpp>

namespace views = weft::views;

int main(int argc, char** argv) try {
  const auto i = views::iota(1500);
  weft::matrix<float> points = views::hstack(as_col(i * i % 397), as_col(i * 211 % 401));
  weft::vector<int> labels = (i * i % 397 / 100 + i * 211 % 401 / 100) % 2;
  if (argc > 1) {
    points = weft::load<float>(argv[1]);
    if (!weft::all_of(isfinite(points))) throw weft::value_error("classify: the points must be finite");
    labels = views::flatten(weft::load<int>(std::filesystem::path(argv[1]).replace_extension() += "_labels.npy"));
  }
  if (labels.size() != points.rows()) throw weft::shape_error("classify: each row needs one label");

  const weft::index known = std::min<weft::index>(1000, points.rows() * 2 / 3);
  const auto unknown = views::slice(points, {known, points.rows()}, weft::all);
  const auto distances = views::pairwise(unknown, views::slice(points, {0, known}, weft::all), weft::squared_l2{});
  const weft::matrix<int> voters = views::gather(labels, weft::top_k(weft::rows(distances), 5, std::less{}).indices);
  const auto names = weft::unique_counts(labels).values;

  for (const int k : {1, 3, 5}) {
    weft::matrix<int> votes(unknown.rows(), names.size());
    for (int n = 0; n < k; ++n) votes += as_col(views::col(voters, n)) == as_row(names);
    const auto right =
        views::gather(names, weft::argmax(weft::rows(votes))) == views::slice(labels, {known, labels.size()});
    std::cout << "k = " << k << ": " << weft::count_if(right) << " of " << unknown.rows() << " right\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

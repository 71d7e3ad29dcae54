// Labels points by a vote of their k nearest among the first two thirds, or the first thousand at most. Plain C++.
// Usage: classify [points.npy], with a label for each row in points_labels.npy. With no file, it labels a chessboard.
#include <algorithm>
#include <cmath>
#include <exception>
#include <filesystem>
#include <functional>
#include <iostream>
#include <map>
#include <weft/weft.hpp>

namespace views = weft::views;

int main(int argc, char** argv) try {
  std::vector<int> places, labels;
  for (int i = 0; i < 1500; ++i) {
    places.insert(places.end(), {i * i % 397, i * 211 % 401});
    labels.push_back((places.end()[-2] / 100 + places.back() / 100) % 2);
  }
  const auto points = argc > 1 ? weft::load<float>(argv[1]) : weft::matrix<float>(weft::to_device(places, 1500, 2));
  if (!std::isfinite(weft::reduce(points, 0.0))) throw weft::value_error("classify: the points must be finite");
  if (argc > 1)
    labels = weft::to_host(weft::load<int>(std::filesystem::path(argv[1]).replace_extension() += "_labels.npy"));
  if (std::ssize(labels) != points.rows()) throw weft::shape_error("classify: each row needs one label");

  const auto known = views::submatrix(points, 0, 0, std::min<weft::index>(1000, points.rows() * 2 / 3), points.cols());
  const auto unknown = views::submatrix(points, known.rows(), 0, points.rows() - known.rows(), points.cols());
  const auto nearest = weft::top_k(weft::rows(views::pairwise(unknown, known, weft::squared_l2{})), 5, std::less{});

  for (const int k : {1, 3, 5}) {
    int right = 0;
    const auto voters = weft::to_host(views::submatrix(nearest.indices, 0, 0, unknown.rows(), k));
    for (std::size_t i = static_cast<std::size_t>(known.rows()), next = 0; next < voters.size(); ++i) {
      std::map<int, int> votes;
      for (int n = 0; n < k; ++n) ++votes[labels.at(static_cast<std::size_t>(voters[next++]))];
      right += std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; })->first == labels.at(i);
    }
    std::cout << "k = " << k << ": " << right << " of " << unknown.rows() << " right\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// The distance between each two nodes of a graph, and the route between the two that are furthest apart.
// Usage: shortest_paths [file.mtx | file.npy]. With no file, it generates a graph.
// A missing edge is one that the file omits or gives as infinity. In a file that has none of those, it is a 0.
#include <exception>
#include <iostream>
#include <vector>
#include <weft/weft.hpp>

constexpr double none = weft::infinity<double>;

/// A one-way ring of 100 stops that are 2 apart, with an express that goes 30 stops in 7.
static weft::matrix<double> ring_line() {
  std::vector<double> km(10000, none);
  for (unsigned at = 0; at < 100; ++at) km[100 * at + (at + 1) % 100] = 2, km[100 * at + (at + 30) % 100] = 7;
  return weft::to_device(km, 100, 100);
}

static weft::matrix<double> load_graph(const char* path) {
  const auto given = weft::load<double>(path, none);
  return weft::any_of(given == none) ? given : where(given == 0, none, given);
}

int main(int argc, char** argv) try {
  const auto weights = argc > 1 ? load_graph(argv[1]) : ring_line();
  const auto distances = weft::closure(weights, weft::min_plus{});

  const auto finite = where(distances == none, 0, distances);
  std::cout.precision(15);
  std::cout << "Pairs with a path: " << weft::count_if(distances != none) << '\n';
  std::cout << "Sum of their distances: " << weft::reduce(finite) << '\n';
  if (distances.empty()) return 0;

  const weft::index pair = weft::argmax(finite);
  const auto route = weft::shortest_route(weights, distances, pair / weights.cols(), pair % weights.cols());
  std::cout << "The longest is " << weft::max(finite) << ", by way of nodes " << weft::to_device(route) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

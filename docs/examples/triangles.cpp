// Counts a graph's triangles from the walks of three steps that end where they began.
// Usage: triangles [file.mtx | file.npy]. With no file, it joins each two of 100 nodes.
#include <cstdint>
#include <exception>
#include <iostream>
#include <weft/weft.hpp>

namespace views = weft::views;

int main(int argc, char** argv) try {
  const auto weights = argc > 1 ? weft::load<double>(argv[1]) : weft::matrix<double>(100, 100, 1);

  weft::matrix<std::int64_t> joined = weights != 0;
  weft::fill(views::diagonal(joined), 0);
  const auto round_trips = weft::reduce(views::diagonal(weft::matrix_power(joined, 3)));

  // A triangle is walked from each of its corners, and both ways round unless its edges have directions.
  std::cout << "Round trips of three steps: " << round_trips << '\n';
  if (weft::equal(joined, views::transpose(joined))) {
    std::cout << "Triangles: " << round_trips / 6 << '\n';
  } else {
    std::cout << "Directed triangles: " << round_trips / 3 << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

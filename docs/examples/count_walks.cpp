// Counts the walks of 10^18 steps modulo a prime, in 82 products. Element (i, j) counts the edges from i to j.
// Usage: count_walks [file.mtx | file.npy]. With no file, it joins each two of 100 nodes.
#include <cstdint>
#include <exception>
#include <iostream>
#include <weft/weft.hpp>

static weft::matrix<int> complete_graph(weft::index nodes) {
  weft::matrix<int> edges(nodes, nodes, 1);
  weft::fill(weft::views::diagonal(edges), 0);
  return edges;
}

int main(int argc, char** argv) try {
  constexpr std::int64_t steps = 1'000'000'000'000'000'000;
  constexpr int prime = 1'000'000'007;
  const auto edges = argc > 1 ? weft::load<int>(argv[1]) : complete_graph(100);

  const auto walks = weft::matrix_power(edges, steps, weft::modular{prime});

  std::cout << "Walks of " << steps << " steps, modulo " << prime << ": " << weft::reduce(walks) % prime << '\n';
  std::cout << "Those that end where they began: " << weft::reduce(weft::views::diagonal(walks)) % prime << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

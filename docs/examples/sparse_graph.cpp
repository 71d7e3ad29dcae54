// PageRank, and the shortest paths from node 0, in a sparse graph. sparse_graph.py is the same in SciPy.
// Usage: sparse_graph [file.mtx | nodes]. Entry (i, j) of a file is the length of the edge from i to j. Given a number,
// such as 10000000, it generates a graph of that many nodes.
#include <cstdio>
#include <exception>
#include <string>
#include <weft/weft.hpp>

using namespace weft;

/// Four edges from each node, of which many lead to the first few nodes.
static sparse<double> generated(long nodes) {
  const auto edge = views::iota(4 * nodes);
  const auto mixed = (edge * 48271 + edge / 4 * 11) % nodes;
  return {nodes, nodes, edge / 4, where(edge % 4 == 3, mixed * mixed / nodes, mixed), 1 + edge % 7, min_plus{}};
}

int main(int argc, char** argv) try {
  const std::string what = argc > 1 ? argv[1] : "10000";
  const bool is_number = what.find_first_not_of("0123456789") == std::string::npos;
  const sparse<double> edges = is_number ? generated(std::stol(what)) : load_sparse<double>(what, min_plus{});
  if (edges.rows() != edges.cols() || edges.size() == 0)
    throw shape_error("sparse_graph: this needs a square graph with edges");
  const sparse<double> incoming = edges.transposed();
  const long n = edges.rows();
  std::printf("%ld nodes, %ld edges\n", n, static_cast<long>(edges.size()));

  // Each node shares its rank among its edges. What is not passed on goes to all.
  sparse<double> links = incoming;
  copy(1.0 / views::gather(bincount(links.indices(), n), links.indices()), links.values());
  vector<double> rank(n, 1.0);
  for (int step = 0; step < 50; ++step) {
    rank = 0.85 * matmul(links, rank);
    rank += 1 - mean(rank);
  }
  std::printf("Node %ld ranks highest, at %.3f times the mean\n", static_cast<long>(argmax(rank)), max(rank));

  vector<double> distance = where(views::iota(n) == 0, 0, infinity<double>);
  vector<double> before;
  for (long step = 0; !equal(distance, before); ++step) {
    if (step > n) throw value_error("sparse_graph: a cycle has a negative length, or a length is NaN");
    before = distance;
    matmul_add(incoming, before, distance, min_plus{});
  }
  const vector<double> reached = copy_if(distance, isfinite(distance));
  std::printf("Node 0 reaches %ld, at up to %.0f and %.3f on average\n", static_cast<long>(reached.size()),
              max(reached), mean(reached));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

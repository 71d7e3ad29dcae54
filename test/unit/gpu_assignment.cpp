// A graph keeps pointers to the containers of its calls, so assignments must leave their memory in place.
#include "gpu_support.hpp"
#include "weft/algorithms/matmul.hpp"

BOOST_AUTO_TEST_CASE(a_graph_follows_results_that_are_assigned_to_its_containers) {
  const support::stream stream;
  weft::matrix<int> from(2, 2);
  weft::matrix<int> to(2, 2);
  const support::graph graph(stream, [&] { weft::copy(weft::automatic.on(stream), from, to); });
  const weft::matrix<int> b{{1, 2}, {3, 4}};
  from = weft::matmul(b, b);
  to = weft::matrix<int>(2, 2);
  graph.replay();
  CHECK_ELEMENTS(to, {7, 10, 15, 22});
}

// closure, matrix_power and shortest_route, as a plain C++ file can call them.
#include "paths.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "weft/algorithms/shortest_route.hpp"
#include "weft/views/diagonal.hpp"
#include "weft/views/transpose.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "gpu_support.hpp"
#endif

namespace support {
namespace {

constexpr int none = weft::infinity<int>;

/// About two edges a node, so that some pairs have no path. Each weighs `sign` times a positive number and the
/// difference of its ends' heights, so many edges improve a path but no cycle does.
template <class T>
table<T> hilly_graph(random_source& random, index nodes, T absent, int sign) {
  const auto height = random_table<index>(random, 1, nodes, 0, 100);
  return tabulate(nodes, nodes, [&](index i, index j) {
    if (random.between(1, nodes) > 2) return absent;
    return static_cast<T>(sign * (random.between(1, 20) + height(0, j) - height(0, i)));
  });
}

template <class T>
auto shortest(T absent, int sign) {
  return [=](T old, T a, T b) {
    if (a == absent || b == absent) return old;
    return sign > 0 ? std::min<T>(old, a + b) : std::max<T>(old, a + b);
  };
}

/// One cycle through all the nodes, whose weights sum to `total`.
template <class T>
table<T> one_cycle(index nodes, T total) {
  return tabulate(nodes, nodes, [&](index i, index j) {
    if (j != (i + 1) % nodes) return weft::infinity<T>;
    return j == 0 ? total - static_cast<T>(nodes - 1) : T{1};
  });
}

template <class Policy, class T, class Ring, class Relax>
void check_closure(random_source& random, const table<T>& graph, Ring ring, T one, Relax relax) {
  scattered<T> in(random, graph, one);
  scattered<T> out(random, graph, one);
  weft::closure(Policy{}, in.view(), out.view(), ring);
  BOOST_TEST(out.holds(loop_closure(graph, one, relax)), graph.rows << " nodes");
  BOOST_TEST(in.holds(graph));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(closure_agrees_with_the_textbook_loop, Policy, policies) {
  random_source random(1);
  for (const index nodes : each_of<index>({0, 1, 2, 9, block_of_nodes() + 1, many_nodes()})) {
    check_closure<Policy>(random, hilly_graph(random, nodes, none, 1), weft::min_plus{}, 0, shortest(none, 1));
  }
  const index nodes = block_of_nodes() + 5;
  constexpr float nowhere = -weft::infinity<float>;
  check_closure<Policy>(random, hilly_graph(random, nodes, nowhere, -1), weft::max_plus{}, 0.F, shortest(nowhere, -1));
  check_closure<Policy>(random, hilly_graph(random, nodes, std::numeric_limits<std::int64_t>::lowest(), 1),
                        weft::max_min{}, weft::infinity<std::int64_t>,
                        [](auto old, auto a, auto b) { return std::max(old, std::min(a, b)); });
  check_closure<Policy>(random, hilly_graph(random, nodes, false, 1), weft::or_and{}, true,
                        [](bool old, bool a, bool b) { return old || (a && b); });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_cycle_that_improves_is_an_error_and_leaves_the_output, Policy, policies) {
  for (const index nodes : each_of<index>({1, 5, block_of_nodes(), many_nodes()})) {
    auto m = one_cycle(nodes, -1).on_device();
    BOOST_CHECK_EXCEPTION(weft::closure(Policy{}, m, m, weft::min_plus{}), weft::value_error, says("improve for ever"));
    BOOST_TEST((weft::to_host(m) == one_cycle(nodes, -1).values));
  }
  const auto level = one_cycle(many_nodes(), 0);
  auto m = level.on_device();
  weft::closure(Policy{}, m, m, weft::min_plus{});
  BOOST_TEST((weft::to_host(m) == loop_closure(level, 0, shortest(none, 1)).values));
}

BOOST_AUTO_TEST_CASE(a_cycle_is_found_though_it_runs_floats_out_of_range) {
  const auto graph = tabulate(many_nodes(), many_nodes(),
                              [](index i, index /*j*/) { return i == 0 ? weft::infinity<float> : -1e35F; });
  BOOST_CHECK_EXCEPTION((void)weft::closure(graph.on_device(), weft::min_plus{}), weft::value_error, says("node 1 "));
  BOOST_CHECK_THROW((void)weft::closure(weft::matrix<double>{{0, 1}, {0, 0}}, weft::max_plus{}), weft::value_error);
}

BOOST_AUTO_TEST_CASE(rounding_does_not_make_a_cycle_of_length_0_improve) {
  check_level_cycles(9, weft::min_plus{}, weft::infinity<double>);
  check_level_cycles(many_nodes(), weft::min_plus{}, weft::infinity<float>);
  check_level_cycles(many_nodes(), weft::max_plus{}, -weft::infinity<double>);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(reachability_is_0_or_1, Policy, policies) {
  const weft::matrix<int> chain{{0, -7, 0}, {0, 0, -7}, {0, 0, 0}};
  CHECK_ELEMENTS(weft::closure(Policy{}, chain, weft::or_and{}), {1, 1, 1, 0, 1, 1, 0, 0, 1});
  CHECK_ELEMENTS(weft::closure(Policy{}, weft::matrix<int>{{-7}}, weft::or_and{}), {1});
}

template <class Policy, class T, class Ring, class Step>
void check_powers(random_source& random, const table<T>& a, Ring ring, T zero, T one, Step step) {
  for (const int n : each_of({0, 1, 2, 12, 7, 3})) {
    scattered<T> m(random, a, one);
    weft::matrix_power(Policy{}, m.view(), m.view(), n, ring);
    BOOST_TEST(m.holds(loop_power(a, n, zero, one, step)), "power " << n);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(matrix_power_agrees_with_repeated_products, Policy, policies) {
  random_source random(2);
  const index n = scaled(70, 7);
  const auto a = random_table<int>(random, n, n, -9, 9);
  check_powers<Policy>(random, a, weft::plus_times{}, 0, 1,
                       [](unsigned s, unsigned x, unsigned y) { return static_cast<int>(s + x * y); });
  check_powers<Policy>(random, a, weft::modular{5}, 0, 1, [](int s, int x, int y) { return (s + x * (y + 10)) % 5; });
  check_powers<Policy>(random, hilly_graph(random, n, none, 1), weft::min_plus{}, none, 0, shortest(none, 1));
  check_powers<Policy>(random, hilly_graph(random, n, 0, 1), weft::or_and{}, 0, 1,
                       [](int s, int x, int y) { return s != 0 || (x != 0 && y != 0) ? 1 : 0; });
}

BOOST_AUTO_TEST_CASE(matrix_power_has_the_types_and_identities_of_its_semiring) {
  constexpr double inf = weft::infinity<double>;
  const weft::matrix<int> fibonacci{{1, 1}, {1, 0}};
  weft::matrix<std::int64_t> wide(2, 2);
  weft::matrix_power(fibonacci, wide, 90);
  BOOST_TEST(weft::to_host(wide)[1] == 2'880'067'194'370'816'120);
  weft::matrix_power(fibonacci, wide, 90, weft::modular{1'000'000'000'000});
  BOOST_TEST(weft::to_host(wide)[1] == 194'370'816'120);
  // Fibonacci numbers modulo 10 repeat every 60, and 2^64 - 1 is 15 more than a multiple of 60.
  CHECK_ELEMENTS(weft::matrix_power(fibonacci, ~std::uint64_t{0}, weft::modular{10}), {7, 0, 0, 7});
  CHECK_ELEMENTS(weft::matrix_power(fibonacci, 0, weft::modular{1}), {0, 0, 0, 0});
  CHECK_ELEMENTS(weft::matrix_power(weft::matrix<bool>(2, 2, true), 4), {8, 8, 8, 8});

  const weft::matrix<double> reals{{1, inf}, {3, 4}};
  CHECK_ELEMENTS(weft::matrix_power(weft::views::transpose(reals), 1), {1, 3, inf, 4});
  CHECK_ELEMENTS(weft::matrix_power(reals, 0, weft::log_plus{}), {0, -inf, -inf, 0});
  CHECK_ELEMENTS(weft::matrix_power(reals, 0, weft::max_min{}), {inf, -inf, -inf, inf});
  BOOST_TEST(weft::matrix_power(weft::matrix<float>(), 3).empty());
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_refused) {
  const weft::matrix<int> square(2, 2);
  weft::matrix<int> oblong(2, 3);
  BOOST_CHECK_EXCEPTION((void)weft::closure(oblong, weft::min_plus{}), weft::shape_error, says("closure: a is 2x3"));
  BOOST_CHECK_EXCEPTION(weft::matrix_power(oblong, oblong, 2), weft::shape_error, says("it must be square"));
  BOOST_CHECK_EXCEPTION(weft::closure(square, oblong, weft::or_and{}), weft::shape_error, says("the output is 2x3"));
  BOOST_CHECK_EXCEPTION((void)weft::matrix_power(square, -1), weft::value_error, says("n is -1"));
  BOOST_CHECK_EXCEPTION((void)weft::matrix_power(square, 0, weft::modular{1LL << 40}), weft::value_error, says("fit"));
  BOOST_CHECK_THROW((void)weft::shortest_route(square, oblong, 0, 1), weft::shape_error);
  BOOST_CHECK_EXCEPTION((void)weft::shortest_route(square, square, 2, 1), weft::value_error, says("index 2"));
  BOOST_CHECK_EXCEPTION((void)weft::shortest_route(weft::matrix<int>(2, 2, none), square, 0, 1), weft::value_error,
                        says("not the closure"));
}

BOOST_AUTO_TEST_CASE(a_route_follows_edges_and_is_as_long_as_its_distance) {
  random_source random(3);
  const auto graph = hilly_graph(random, crawling() ? 4 : 15, none, 1);
  const auto expected = loop_closure(graph, 0, shortest(none, 1));
  const auto weights = graph.on_device();
  const auto distances = weft::closure(weights, weft::min_plus{});
  for (index pair = 0; pair < weights.size(); ++pair) {
    const index from = pair / graph.rows;
    const index to = pair % graph.rows;
    const auto route = weft::shortest_route(weights, distances, from, to);
    index length = route.empty() ? none : 0;
    for (std::size_t step = 1; step < route.size(); ++step) length += graph(route[step - 1], route[step]);
    BOOST_TEST(length == expected(from, to));
    BOOST_TEST((route.empty() || (route.front() == from && route.back() == to)));
  }

  constexpr float inf = weft::infinity<float>;
  const weft::matrix<float> free_loop{{0, 0, inf, inf}, {0, 0, 0.1F, inf}, {inf, inf, 0, 0.2F}, {inf, inf, inf, 0}};
  const auto route = weft::shortest_route(free_loop, weft::closure(free_loop, weft::min_plus{}), 0, 3);
  BOOST_TEST((route == std::vector<index>{0, 1, 2, 3}));
}

std::vector<index> route_in(const weft::matrix<double>& weights, index from, index to) {
  return weft::shortest_route(weights, weft::closure(weights, weft::min_plus{}), from, to);
}

BOOST_AUTO_TEST_CASE(a_route_is_shortest_though_long_edges_cancel) {
  constexpr double inf = weft::infinity<double>;
  // The distance from 1 to 3 rounds to -1e30, so the way through 1 looks to be 0 long.
  const weft::matrix<double> weights{
      {0, 1e30, inf, -0.2}, {inf, 0, -1e30, inf}, {inf, 1e30, 0, -0.3}, {inf, inf, inf, 0}};
  BOOST_TEST((route_in(weights, 0, 3) == std::vector<index>{0, 1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(a_route_minds_only_the_nan_and_infinities_on_its_way) {
  constexpr double inf = weft::infinity<double>;
  const double nan = std::nan("");
  const weft::matrix<double> weights{{0, 1, 5, inf}, {inf, 0, -inf, nan}, {inf, inf, 0, inf}, {inf, inf, inf, 0}};
  const auto distances = weft::closure(weights, weft::min_plus{});
  BOOST_TEST((weft::shortest_route(weights, distances, 0, 2) == std::vector<index>{0, 1, 2}));
  BOOST_TEST((weft::shortest_route(weights, distances, 0, 1) == std::vector<index>{0, 1}));
  BOOST_TEST(weft::shortest_route(weights, distances, 2, 3).empty());
  BOOST_CHECK_EXCEPTION((void)weft::shortest_route(weights, distances, 0, 3), weft::value_error, says("NaN"));
}

BOOST_AUTO_TEST_CASE(a_route_is_refused_on_a_negative_cycle) {
  const weft::matrix<int> weights{{0, -1, none}, {-1, 0, 9}, {none, none, 0}};
  BOOST_CHECK_EXCEPTION((void)weft::shortest_route(weights, weft::matrix<int>(3, 3), 0, 2), weft::value_error,
                        says("not the closure"));
}

BOOST_AUTO_TEST_CASE(a_diagonal_is_read_and_written) {
  weft::matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  CHECK_ELEMENTS(weft::views::diagonal(weft::views::transpose(m)), {1, 5});
  weft::copy(weft::views::col(m, 0), weft::views::diagonal(m));
  CHECK_ELEMENTS(m, {1, 2, 3, 4, 4, 6});
}

#ifdef WEFT_BACKEND_CUDA
BOOST_AUTO_TEST_CASE(matrix_power_is_captured_and_replayed) {
  const stream queue;
  weft::matrix<int> m{{1, 1}, {0, 1}};
  const graph cube(queue, [&] { weft::matrix_power(weft::automatic.on(queue), m, m, 3); });
  cube.replay();
  cube.replay();
  CHECK_ELEMENTS(m, {1, 9, 0, 1});
}
#endif

}  // namespace
}  // namespace support

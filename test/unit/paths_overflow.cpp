// closure on weights whose sums do not fit their type, as a plain C++ file can call it.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "paths.hpp"
#include "weft/algorithms/shortest_route.hpp"

namespace support {
namespace {

using std::int64_t;
constexpr int none = weft::infinity<int>;
constexpr int lowest = std::numeric_limits<int>::lowest();
constexpr int far = 1'500'000'000;

BOOST_AUTO_TEST_CASE_TEMPLATE(a_distance_that_does_not_fit_is_an_error, Policy, policies) {
  for (const int weight : each_of({far, -far})) {
    check_refused<int>(Policy{}, in_a_row({weight, weight}, none), weft::min_plus{}, "wider output");
    check_refused<int>(Policy{}, in_a_row({weight, weight}, lowest), weft::max_plus{}, "std::int64_t");
    BOOST_TEST(end_to_end<int64_t>(Policy{}, in_a_row({weight, weight}, none), weft::min_plus{}) ==
               2 * int64_t{weight});
  }
  const auto vast = in_a_row<int64_t>({int64_t{1} << 62, int64_t{1} << 62}, weft::infinity<int64_t>);
  check_refused<int64_t>(Policy{}, vast, weft::min_plus{}, "wider output");
  BOOST_TEST(end_to_end<double>(Policy{}, vast, weft::min_plus{}) == 0x1p63);
}

BOOST_AUTO_TEST_CASE(the_last_distances_that_fit_are_given) {
  const auto policy = weft::automatic;
  BOOST_TEST(end_to_end<int>(policy, in_a_row({none - 2, 1}, none), weft::min_plus{}) == none - 1);
  check_refused<int>(policy, in_a_row({none - 1, 1}, none), weft::min_plus{}, "wider output");
  BOOST_TEST(end_to_end<int>(policy, in_a_row({lowest + 1, -1}, none), weft::min_plus{}) == lowest);
  BOOST_TEST(end_to_end<int>(policy, in_a_row({none - 1, 1}, lowest), weft::max_plus{}) == none);
  check_refused<int>(policy, in_a_row({1 - none, -1}, lowest), weft::max_plus{}, "wider output");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_path_that_overflows_and_is_not_the_best_does_no_harm, Policy, policies) {
  const weft::matrix<int> detour{{0, far, 7}, {none, 0, far}, {none, none, 0}};
  CHECK_ELEMENTS(weft::closure(Policy{}, detour, weft::min_plus{}), {0, far, 7, none, 0, far, none, none, 0});
}

BOOST_AUTO_TEST_CASE(an_error_leaves_an_input_that_is_also_the_output) {
  const auto graph = in_a_row({far, far}, none);
  auto m = graph.on_device();
  BOOST_CHECK_EXCEPTION(weft::closure(m, m, weft::min_plus{}), weft::value_error, says("wider output"));
  BOOST_TEST((weft::to_host(m) == graph.values));
}

BOOST_AUTO_TEST_CASE(a_route_may_be_longer_than_its_weights_can_hold) {
  const weft::matrix<int> weights{
      {0, far, far, none}, {none, 0, none, far}, {none, none, 0, far - 1}, {none, none, none, 0}};
  weft::matrix<int64_t> distances(4, 4);
  weft::closure(weights, distances, weft::min_plus{});
  BOOST_TEST((weft::shortest_route(weights, distances, 0, 3) == std::vector<index>{0, 2, 3}));
}

BOOST_AUTO_TEST_CASE(an_improving_cycle_is_found_though_its_parts_overflow) {
  auto loop = in_a_row({far, far, far, -far, -far}, none);
  loop.values[30] = -far - 1;
  check_refused<int>(weft::automatic, loop, weft::min_plus{}, "improve for ever");
}

BOOST_AUTO_TEST_CASE(a_narrower_output_does_not_saturate) {
  constexpr auto wide_none = weft::infinity<int64_t>;
  constexpr double inf = weft::infinity<double>;
  const auto policy = weft::automatic;
  BOOST_TEST(end_to_end<int>(policy, in_a_row<int64_t>({far, 5}, wide_none), weft::min_plus{}) == far + 5);
  check_refused<int>(policy, in_a_row<int64_t>({far, far}, wide_none), weft::min_plus{}, "wider output");
  check_refused<int>(policy, in_a_row<int64_t>({int64_t{far} * 2}, 0), weft::max_min{}, "wider output");
  check_refused<int>(policy, in_a_row({2e9, 2e9}, inf), weft::min_plus{}, "wider output");
  check_refused<float>(policy, in_a_row({3e38, 3e38}, inf), weft::min_plus{}, "double");
}

BOOST_AUTO_TEST_CASE(floats_do_not_overflow_silently) {
  constexpr float inf = weft::infinity<float>;
  const auto policy = weft::automatic;
  check_refused<float>(policy, in_a_row({3e38F, 3e38F}, inf), weft::min_plus{}, "double");
  check_refused<float>(policy, in_a_row({3e38F, 3e38F}, -inf), weft::max_plus{}, "double");
  check_refused<double>(policy, in_a_row({1e308, 1e308}, weft::infinity<double>), weft::min_plus{}, "scale");
  BOOST_TEST(end_to_end<double>(policy, in_a_row({3e38F, 3e38F}, inf), weft::min_plus{}) == 2.0 * 3e38F);
}

/// Closes a random graph with weights up to the limits of T, and returns which of three things should happen.
template <class Policy, class T, class Ring>
int check_random_graph(random_source& random, index nodes, Ring ring, int sign) {
  using limits = std::numeric_limits<T>;
  const T absent = sign > 0 ? limits::max() : limits::lowest();
  const index shift = random.between(1, 3);
  const index odds_of_gain = random.between(0, 1) == 0 ? 2 * nodes : 4;
  const auto graph = tabulate(nodes, nodes, [&](index i, index j) {
    if (i == j || random.between(1, nodes) > 2) return absent;
    const auto size = static_cast<T>(random.between(0, limits::max() >> shift));
    return static_cast<T>(random.between(1, odds_of_gain) == 1 ? -sign * size : sign * size);
  });
  const auto exact = exact_closure(graph, absent, [&](T weight) { return sign * __int128{weight}; });
  if (!exact) {
    check_refused<T>(Policy{}, graph, ring, "improve for ever");
    return 0;
  }
  bool fits = true;
  const auto expected = tabulate(nodes, nodes, [&](index i, index j) {
    const auto length = (*exact)(i, j);
    if (!length) return absent;
    fits = fits && *length < limits::max() && *length == sign * __int128{static_cast<T>(sign * *length)};
    return static_cast<T>(sign * *length);
  });
  if (!fits) {
    check_refused<T>(Policy{}, graph, ring, "wider output");
    return 1;
  }
  BOOST_TEST((weft::to_host(weft::closure(Policy{}, graph.on_device(), ring)) == expected.values), nodes << " nodes");
  return 2;
}

BOOST_AUTO_TEST_CASE_TEMPLATE(large_integers_agree_with_exact_arithmetic, Policy, policies) {
  random_source random(5);
  int outcomes[3] = {};
  for (int trial = 0; trial < (crawling() ? 1 : scaled(30, 10)); ++trial) {
    const index nodes = trial == 1 ? block_of_nodes() + 3 : random.between(3, 8);
    ++outcomes[check_random_graph<Policy, int>(random, nodes, weft::min_plus{}, 1)];
    ++outcomes[check_random_graph<Policy, int>(random, nodes, weft::max_plus{}, -1)];
    ++outcomes[check_random_graph<Policy, int64_t>(random, nodes, weft::min_plus{}, 1)];
    ++outcomes[check_random_graph<Policy, int64_t>(random, nodes, weft::max_plus{}, -1)];
  }
  if (!crawling()) BOOST_TEST(std::ranges::min(outcomes) > 0);
}

}  // namespace
}  // namespace support

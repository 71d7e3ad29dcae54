// closure on floats whose sums round, and on NaN and infinite weights, as a plain C++ file can call it.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "paths.hpp"

namespace support {
namespace {

/// Edges from each node to the next, and one from the last back to node `to`, all times `sign`.
template <class T>
table<T> with_edge_back(const std::vector<T>& weights, T back, index to, T sign) {
  auto graph = in_a_row(weights, weft::infinity<T>);
  graph.values[(graph.rows - 1) * graph.cols + to] = back;
  for (T& weight : graph.values) weight *= sign;
  return graph;
}

template <class Policy, class T, class Ring>
void check_cycles(T large, Ring ring, T sign) {
  const auto edge = static_cast<T>(0.3);
  const auto turn = static_cast<T>(900.7);
  const auto level = with_edge_back<T>({edge, turn}, -turn, 1, sign);
  BOOST_TEST(weft::to_host(weft::closure(Policy{}, level.on_device(), ring))[1] == sign * edge);
  check_refused<T>(Policy{}, with_edge_back<T>({large, -1, -large}, 0, 0, sign), ring, "improve for ever");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_cycle_is_judged_by_its_exact_sum, Policy, policies) {
  check_cycles<Policy>(1e8F, weft::min_plus{}, 1.F);
  if (crawling()) return;
  check_cycles<Policy>(1e8F, weft::max_plus{}, -1.F);
  check_cycles<Policy>(1e17, weft::min_plus{}, 1.0);
  check_cycles<Policy>(1e17, weft::max_plus{}, -1.0);
}

template <class T>
void check_cancelling(T large, T small) {
  const auto policy = weft::automatic;
  const auto level = in_a_row<T>({large, small, -large}, weft::infinity<T>);
  BOOST_TEST(end_to_end<T>(policy, level, weft::min_plus{}) == small);
  check_refused<T>(policy, with_edge_back<T>({large, -small, -large}, 0, 0, 1), weft::min_plus{}, "improve for ever");
}

BOOST_AUTO_TEST_CASE(weights_of_any_two_sizes_are_summed_exactly) {
  check_cancelling(std::numeric_limits<float>::max(), std::numeric_limits<float>::denorm_min());
  check_cancelling(1e40, 0.3);
  check_cancelling(std::numeric_limits<double>::max(), std::numeric_limits<double>::denorm_min());
}

BOOST_AUTO_TEST_CASE(a_distance_is_rounded_once_to_the_nearest) {
  constexpr double inf = weft::infinity<double>;
  // 2^53 + 1 is halfway between two doubles, so the least weight beside it decides.
  for (const double nudge : each_of({0x1p-20, 0x1p-70, 0x1p-900})) {
    BOOST_TEST(end_to_end<double>(weft::automatic, in_a_row({0x1p53, 2.0, -1.0, nudge}, inf), weft::min_plus{}) ==
               0x1p53 + 2);
    BOOST_TEST(end_to_end<double>(weft::automatic, in_a_row({0x1p53, 4.0, -1.0, -nudge}, inf), weft::min_plus{}) ==
               0x1p53 + 2);
  }
}

/// Nodes stand at heights of very different sizes. An edge weighs the least T that is no less than its climb, so
/// cycles are level or nearly so. If `spoiled`, some weigh the next T below. Returns whether there is a closure.
template <class Policy, class T, class Ring>
bool check_random_graph(random_source& random, index nodes, Ring ring, T sign, bool spoiled) {
  constexpr T inf = weft::infinity<T>;
  constexpr int unit = -60;  // Every weight is a multiple of 2^unit below 2^52.
  const auto in_units = [](T x) { return static_cast<__int128>(std::ldexp(x, -unit)); };
  const auto from_units = [](__int128 x) { return std::ldexp(static_cast<T>(x), unit); };
  const index most = random.between(0, 1) == 0 ? 10 : 40;
  const auto height = tabulate(1, nodes, [&](index, index) {
    return in_units(std::ldexp(static_cast<T>(random.real(1, 2)), static_cast<int>(random.between(0, most))));
  });
  const auto graph = tabulate(nodes, nodes, [&](index i, index j) {
    if (i == j || random.between(1, nodes) > 3) return sign * inf;
    const __int128 climb = height(0, j) - height(0, i);
    T weight = from_units(climb);
    if (in_units(weight) < climb) weight = std::nextafter(weight, inf);
    if (spoiled && weight != 0 && random.between(0, 3) == 0) weight = std::nextafter(weight, -inf);
    return sign * weight;
  });
  const auto exact = exact_closure(graph, sign * inf, [&](T weight) { return in_units(sign * weight); });
  if (!exact) {
    check_refused<T>(Policy{}, graph, ring, "improve for ever");
    return false;
  }
  const auto expected = tabulate(nodes, nodes, [&](index i, index j) {
    const auto length = (*exact)(i, j);
    return sign * (length ? from_units(*length) : inf);
  });
  // Sums of weights of one sign are rounded as they are made.
  const auto has_sign = [&](T s) {
    return std::ranges::any_of(graph.values, [&](T w) { return w * s > 0 && w * s < inf; });
  };
  if (has_sign(1) && has_sign(-1)) {
    BOOST_TEST((weft::to_host(weft::closure(Policy{}, graph.on_device(), ring)) == expected.values), nodes << " nodes");
  }
  return true;
}

BOOST_AUTO_TEST_CASE_TEMPLATE(weights_of_both_signs_agree_with_exact_arithmetic, Policy, policies) {
  random_source random(6);
  int closed = 0;
  const int trials = crawling() ? 1 : 10;
  for (int trial = 0; trial < trials; ++trial) {
    const index nodes = trial == 2 || trial == 3 ? block_of_nodes() + 3 : random.between(4, 8);
    closed += check_random_graph<Policy>(random, nodes, weft::min_plus{}, 1.F, trial % 2 == 1);
    closed += check_random_graph<Policy>(random, nodes, weft::max_plus{}, -1.0, trial % 2 == 1);
  }
  BOOST_TEST(closed >= trials);
  if (!crawling()) BOOST_TEST(closed < 2 * trials);
}

/// The elements of `x`, with 99 for NaN.
template <class T>
weft::vector<T> marking_nan(const weft::matrix<T>& x) {
  auto values = weft::to_host(x);
  std::ranges::replace_if(values, [](T value) { return std::isnan(value); }, T{99});
  return weft::to_device(values);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(nan_reaches_only_the_pairs_that_it_lies_between, Policy, policies) {
  constexpr float inf = weft::infinity<float>;
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  CHECK_ELEMENTS(marking_nan(weft::closure(Policy{}, in_a_row({1.F, nan, 2.F}, inf).on_device(), weft::min_plus{})),
                 {0, 1, 99, 99, inf, 0, 99, 99, inf, inf, 0, 2, inf, inf, inf, 0});
}

BOOST_AUTO_TEST_CASE(nan_and_infinite_weights_decide_the_walks_through_them) {
  constexpr double inf = weft::infinity<double>;
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK_ELEMENTS(marking_nan(weft::closure(in_a_row({3.0, nan}, -inf).on_device(), weft::max_min{})),
                 {inf, 3, 99, -inf, inf, 99, -inf, -inf, inf});
  CHECK_ELEMENTS(marking_nan(weft::closure(in_a_row({inf, 2.0, nan}, -inf).on_device(), weft::max_plus{})),
                 {0, inf, inf, 99, -inf, 0, 2, 99, -inf, -inf, 0, 99, -inf, -inf, -inf, 0});
  // A walk from 0 to 1 may go round the cycle.
  CHECK_ELEMENTS(marking_nan(weft::closure(with_edge_back({1.0, -inf}, nan, 1, 1.0).on_device(), weft::min_plus{})),
                 {0, 99, 99, inf, 99, 99, inf, 99, 99});
  check_refused<double>(weft::automatic, with_edge_back({1.0, -inf}, 5.0, 1, 1.0), weft::min_plus{}, "node 1 ");
  check_refused<double>(weft::automatic, with_edge_back({nan, -2.0}, 1.0, 1, 1.0), weft::min_plus{}, "node 1 ");
}

BOOST_AUTO_TEST_CASE(nan_does_not_depend_on_the_blocks) {
  const index nodes = many_nodes();
  const index broken = nodes / 2;
  std::vector<float> weights(nodes - 1, 1);
  weights[broken] = std::numeric_limits<float>::quiet_NaN();
  const auto expected = tabulate(nodes, nodes, [&](index i, index j) {
    if (j < i) return weft::infinity<float>;
    return i <= broken && j > broken ? 99 : static_cast<float>(j - i);
  });
  const auto lengths = weft::closure(in_a_row(weights, weft::infinity<float>).on_device(), weft::min_plus{});
  BOOST_TEST((weft::to_host(marking_nan(lengths)) == expected.values));
}

}  // namespace
}  // namespace support

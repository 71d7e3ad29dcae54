// Outputs that cannot take a result, and softmax of integers that a double cannot tell apart.
#include <cmath>
#include <limits>
#include <set>

#include "support.hpp"
#include "weft/algorithms/min_max.hpp"
#include "weft/algorithms/product_views.hpp"
#include "weft/algorithms/softmax.hpp"
#include "weft/algorithms/top_k.hpp"
#include "weft/views/submatrix.hpp"

namespace {

using support::policies;
using support::says;
using weft::index;
using weft::detail::region;
namespace views = weft::views;

std::set<index> bytes_of(const region& r) {
  std::set<index> bytes;
  for (index n = 0; n < r.shape.size() * r.element_size; ++n) {
    const index element = n / r.element_size;
    bytes.insert(reinterpret_cast<index>(r.origin) + element / r.shape.cols * r.row_step +
                 element % r.shape.cols * r.col_step + n % r.element_size);
  }
  return bytes;
}

bool are_refused(const region& a, const region& b) {
  try {
    weft::detail::require_separate("test", a, b);
    return false;
  } catch (const weft::value_error&) {
    return true;
  }
}

/// Checks lines of `base` plus small steps, whose softmax is that of the steps.
template <class Policy, class T>
void check_softmax_near(T base, index lines, index length) {
  const auto step = [](index i, index j) { return (i + j * j) % 4; };
  const auto x = support::tabulate(lines, length, [&](index i, index j) { return base + static_cast<T>(step(i, j)); });
  const auto got = weft::to_host(weft::softmax(Policy{}, weft::rows(x.on_device())));
  double worst = 0;
  for (index i = 0; i < lines; ++i) {
    double total = 0;
    for (index j = 0; j < length; ++j) total += std::exp(step(i, j));
    for (index j = 0; j < length; ++j) worst += std::abs(got[i * length + j] - std::exp(step(i, j)) / total);
  }
  BOOST_TEST(worst < 1e-9);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_outputs_of_top_k_may_interleave_but_not_share, Policy, policies) {
  const weft::vector<index> x{10, 30, 20};
  weft::matrix<index> m(2, 2, 7);
  const auto first = views::col(m, 0);
  BOOST_CHECK_EXCEPTION(weft::top_k(Policy{}, x, first, first, 2), weft::value_error, says("share an element"));
  BOOST_CHECK_THROW(weft::top_k(Policy{}, x, first, views::row(m, 1), 2), weft::value_error);
  const weft::vector_view<std::int32_t> halves(reinterpret_cast<std::int32_t*>(m.data()) + 1, 2);
  BOOST_CHECK_THROW(weft::top_k(Policy{}, x, first, halves, 2), weft::value_error);
  CHECK_ELEMENTS(m, {7, 7, 7, 7});
  weft::top_k(Policy{}, x, first, views::col(m, 1), 2);
  CHECK_ELEMENTS(m, {30, 1, 20, 2});

  weft::matrix<index> both{{1, 4, 2, 3}, {8, 5, 6, 7}};
  weft::top_k(Policy{}, weft::rows(both), views::submatrix(both, 0, 0, 2, 2), views::submatrix(both, 0, 2, 2, 2), 2);
  CHECK_ELEMENTS(both, {4, 3, 1, 3, 8, 7, 0, 3});
}

BOOST_AUTO_TEST_CASE(outputs_are_refused_exactly_when_they_share_a_byte) {
  static const char memory[4096] = {};
  support::random_source random(1);
  const auto any_region = [&] {
    const index size = index{1} << random.between(0, 3);
    return region{memory + 2048 + random.between(-40, 40),
                  size,
                  size * random.between(-20, 20),
                  size * random.between(-6, 6),
                  {random.between(0, 6), random.between(1, 5)}};
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const region a = any_region();
    const region b = any_region();
    const auto first = bytes_of(a);
    const bool share = std::ranges::any_of(bytes_of(b), [&](index byte) { return first.contains(byte); });
    BOOST_REQUIRE_EQUAL(are_refused(a, b), share);
  }
  constexpr index tall = index{1} << 40;  // Looking at each row would never end.
  BOOST_TEST(!are_refused({memory, 4, 64, 4, {tall, 8}}, {memory + 32, 4, 64, 4, {tall, 8}}));
  BOOST_TEST(!are_refused({memory, 4, 128, 4, {tall, 8}}, {memory + 32, 4, 64, 4, {tall, 8}}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_output_of_positions_must_hold_them_all, Policy, policies) {
  constexpr index floats_count_to = index{1} << 24;
  const weft::vector<float> one{1};
  weft::vector<float> value(1);
  weft::vector<float> position(1, -1);
  const weft::vector_view<const float> too_long(one.data(), floats_count_to + 2, 0);
  BOOST_CHECK_EXCEPTION(weft::argmax(Policy{}, too_long, position), weft::value_error, says("up to 16777216"));
  BOOST_CHECK_THROW(weft::top_k(Policy{}, too_long, value, position, 1), weft::value_error);
  weft::vector<float> order(too_long.size(), weft::uninitialized);
  BOOST_CHECK_THROW(weft::argsort(Policy{}, too_long, order), weft::value_error);
  CHECK_ELEMENTS(position, {-1});
  weft::argmin(Policy{}, weft::vector<float>{2, 1}, position);
  CHECK_ELEMENTS(position, {1});

  using weft::detail::require_room_for_positions;
  BOOST_CHECK_NO_THROW(require_room_for_positions<std::uint8_t>("test", 256));
  BOOST_CHECK_THROW(require_room_for_positions<std::uint8_t>("test", 257), weft::value_error);
  BOOST_CHECK_THROW(require_room_for_positions<std::int32_t>("test", (index{1} << 31) + 1), weft::value_error);
  BOOST_CHECK_NO_THROW(require_room_for_positions<__half>("test", 2049));
  BOOST_CHECK_THROW(require_room_for_positions<__half>("test", 2050), weft::value_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(softmax_tells_neighbouring_integers_apart, Policy, policies) {
  constexpr std::int64_t large = std::int64_t{1} << 53;
  constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::lowest();
  weft::vector<float> shares(2);
  weft::softmax(Policy{}, weft::vector<std::int64_t>{large, large + 1}, shares);
  BOOST_TEST(weft::to_host(shares)[0] == 0.26894142F);
  BOOST_TEST(weft::to_host(shares)[1] == 0.73105858F);
  const weft::matrix<std::int64_t> column{{large}, {large + 1}};
  const auto of_product = weft::softmax(Policy{}, weft::cols(views::product(column, weft::matrix<std::int64_t>{{1}})));
  BOOST_TEST(std::abs(weft::to_host(of_product)[0] - 0.26894142) < 1e-8);
  CHECK_ELEMENTS(weft::softmax(Policy{}, weft::vector<std::int64_t>{lowest, ~lowest}), {0, 1});
  check_softmax_near<Policy>(lowest, 70, 3);
  check_softmax_near<Policy>(large << 9, 2, support::scaled(50000, 1500));
  check_softmax_near<Policy>(std::numeric_limits<std::uint64_t>::max() - 3, 3, 100);
}

}  // namespace

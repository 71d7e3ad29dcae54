// count_if and the other tests, equal, dot, and variance with ddof.
#include <cmath>
#include <limits>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::cols;
using weft::index;
using weft::rows;
namespace views = weft::views;

WEFT_FUNCTOR(is_odd, (int x) { return x % 2; });

BOOST_AUTO_TEST_CASE_TEMPLATE(tests_on_lines_and_wholes, Policy, policies) {
  constexpr Policy policy;
  random_source random(1);
  for (index trial = 0; trial < scaled(40, 4); ++trial) {
    const index rarity = random.size(3000);
    const auto t = tabulate(random.size(scaled(300, 9)), random.size(scaled(30'000, 700)),
                            [&](index, index) { return random.between(0, rarity) == 0; });
    const weft::matrix<bool> m = t.on_device();
    std::vector<index> counts(t.rows);
    std::vector<index> firsts(t.cols, t.rows);
    for (index n = t.rows * t.cols - 1; n >= 0; --n) {
      counts[n / t.cols] += t.values[n] ? 1 : 0;
      if (t.values[n]) firsts[n % t.cols] = n / t.cols;
    }
    BOOST_TEST(weft::to_host(weft::count_if(policy, rows(m))) == counts);
    BOOST_TEST(weft::to_host(weft::find_if(policy, cols(m))) == firsts);
    BOOST_TEST(weft::find_if(policy, m) == std::ranges::find(t.values, true) - t.values.begin());
    BOOST_TEST(weft::any_of(policy, m) == (std::ranges::max(counts) > 0));
  }
}

BOOST_AUTO_TEST_CASE(predicates_outputs_and_empty_lines) {
  const weft::matrix<int> m{{1, 3}, {2, 5}, {4, 6}};
  CHECK_ELEMENTS(weft::all_of(rows(m), is_odd{}), {true, false, false});
  CHECK_ELEMENTS(weft::none_of(rows(m), is_odd{}), {false, false, true});
  weft::vector<std::int8_t> out(2);
  weft::count_if(cols(m), out, is_odd{});
  CHECK_ELEMENTS(out, {1, 2});
  BOOST_CHECK_THROW(weft::count_if(cols(weft::matrix<int>(128, 2)), out, is_odd{}), weft::value_error);

  const weft::matrix<bool> nothing(2, 0);
  BOOST_TEST(!weft::any_of(nothing));
  CHECK_ELEMENTS(weft::all_of(rows(nothing)), {true, true});
  CHECK_ELEMENTS(weft::find_if(rows(nothing)), {0, 0});
}

BOOST_AUTO_TEST_CASE(equal_needs_one_shape_and_no_nan) {
  const weft::matrix<float> m{{1, 2}, {1, 2}};
  BOOST_TEST(weft::equal(m, weft::matrix<float>(m)));
  BOOST_TEST(!weft::equal(m, views::transpose(m)));
  BOOST_TEST(!weft::equal(m, weft::as_row(views::row(m, 0))));
  const weft::vector<float> unknown{std::numeric_limits<float>::quiet_NaN()};
  BOOST_TEST(!weft::equal(unknown, unknown));
}

BOOST_AUTO_TEST_CASE(dot_multiplies_integers_in_64_bits) {
  const weft::matrix<int> m{{100'000, 2}, {3, -100'000}};
  BOOST_TEST(weft::dot(views::row(m, 0), views::col(m, 0)) == 10'000'000'006);
  CHECK_ELEMENTS(weft::dot(rows(m), cols(m)), {10'000'000'006, 10'000'000'006});
  CHECK_ELEMENTS(weft::dot(cols(m), weft::vector<int>{1, 1}), {100'003, -99'998});
  BOOST_CHECK_THROW(static_cast<void>(weft::dot(rows(m), weft::vector<int>(3))), weft::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(variance_with_fewer_degrees_of_freedom, Policy, policies) {
  const weft::matrix<double> m{{1, 2, 6}, {5, 5, 5}};
  CHECK_ELEMENTS(weft::variance(Policy{}, rows(m), 1), {7, 0});
  const auto none_left = weft::to_host(weft::variance(Policy{}, rows(m), 4));
  BOOST_TEST((std::isinf(none_left[0]) && std::isnan(none_left[1])));
  BOOST_TEST(weft::variance(Policy{}, weft::vector<float>{1, 2, 6}, 1) == 7);
  BOOST_TEST(weft::variance(Policy{}, weft::vector<float>{1, 2, 6}, 2.5) == 28);
}

}  // namespace

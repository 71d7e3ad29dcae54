// histogram and lower_bound, against plain loops.
#include <limits>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;
namespace views = weft::views;

constexpr float nan = std::numeric_limits<float>::quiet_NaN();

BOOST_AUTO_TEST_CASE_TEMPLATE(values_on_and_beside_the_edges_find_their_bins, Policy, policies) {
  random_source random(1);
  for (const index bins : {index{1}, index{10}, index{37}, scaled(70'000, 100)}) {
    const double low = random.real(-9, 1);
    const double high = low + random.real(1, 9);
    std::vector<float> edges;
    edges.reserve(bins + 1);
    for (index n = 0; n < bins; ++n)
      edges.push_back(static_cast<float>(static_cast<double>(n) * ((high - low) / static_cast<double>(bins)) + low));
    edges.push_back(static_cast<float>(high));
    std::vector<float> values{nan, -1e30F};
    std::vector<index> counts(bins);
    for (index n = 0; n < scaled(300'001, 1001); ++n) {
      const float edge = edges[random.between(0, bins)];
      const float x = std::array{edge, std::nextafter(edge, 99.0F), std::nextafter(edge, -99.0F),
                                 static_cast<float>(random.real(low, high))}[n % 4];
      values.push_back(x);
      if (x >= edges.front() && x <= edges.back())
        ++counts[std::ranges::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1];
    }
    BOOST_TEST(weft::to_host(weft::histogram(Policy{}, weft::to_device(values), bins, low, high)) == counts);
  }
}

BOOST_AUTO_TEST_CASE(a_histogram_may_overwrite_its_input_and_checks_first) {
  weft::matrix<index> m{{0, 1}, {3, 4}, {4, 9}};
  weft::histogram(m, views::col(m, 1), 3, 0, 6);
  CHECK_ELEMENTS(m, {0, 2, 3, 1, 4, 2});
  BOOST_CHECK_EXCEPTION(weft::histogram(m, views::col(m, 1), 3, 2, 2), weft::value_error, says("must rise"));
  BOOST_CHECK_THROW(weft::histogram(m, views::col(m, 1), 3, 0, nan), weft::value_error);
  BOOST_CHECK_THROW(weft::histogram(m, views::col(m, 1), 4, 0, 1), weft::shape_error);
  BOOST_CHECK_THROW(static_cast<void>(weft::histogram(m, -1, 0, 1)), weft::value_error);
  BOOST_CHECK_EXCEPTION(static_cast<void>(weft::histogram(weft::vector<float>(), 3, 1, 1 + 2e-7)), weft::value_error,
                        says("edges apart"));
  CHECK_ELEMENTS(m, {0, 2, 3, 1, 4, 2});
  CHECK_ELEMENTS(weft::histogram(weft::vector<float>(), 2, 0, 1), {0, 0});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(searches_of_any_length, Policy, policies) {
  random_source random(2);
  for (const index length :
       {index{0}, index{1}, index{2}, index{15}, index{16}, scaled(16'384, 100), scaled(9'000'001, 1001)}) {
    for (const index count : {index{1}, scaled(3'000'000, 200)}) {
      std::vector<int> sorted = random_table<int>(random, 1, length, 0, length).values;
      std::ranges::sort(sorted);
      const auto values = random_table<int>(random, count > 1 ? 2 : 1, count / 2 + 1, -1, length + 1);
      scattered<int> wanted(random, values, 0);
      const auto expected = tabulate(values.rows, values.cols, [&](index i, index j) {
        return std::ranges::lower_bound(sorted, values(i, j)) - sorted.begin();
      });
      BOOST_TEST(weft::to_host(weft::lower_bound(Policy{}, weft::to_device(sorted), wanted.view())) == expected.values);
    }
  }
}

BOOST_AUTO_TEST_CASE(searches_follow_the_order_of_sort) {
  const weft::vector<float> sorted{1, 2, 2, nan};
  const weft::vector<float> values{2, 9, nan};
  CHECK_ELEMENTS(weft::lower_bound(sorted, values), {1, 3, 3});
  CHECK_ELEMENTS(weft::lower_bound(views::reverse(sorted), values, std::greater{}), {1, 1, 0});
  CHECK_ELEMENTS(weft::lower_bound(weft::vector<unsigned>{0, 5}, weft::vector<int>{-1, 6}), {0, 2});
}

}  // namespace

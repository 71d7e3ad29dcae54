// median and quantile, against a sort on the host.
#include <cmath>
#include <limits>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float inf = std::numeric_limits<float>::infinity();

template <class T>
double quantile_of_row(const table<T>& t, index row, double q) {
  std::vector<T> line(t.values.begin() + row * t.cols, t.values.begin() + (row + 1) * t.cols);
  std::ranges::sort(line);
  const double position = q * static_cast<double>(t.cols - 1);
  const auto rank = static_cast<index>(position);
  return std::lerp(static_cast<double>(line[rank]), static_cast<double>(line[std::min(rank + 1, t.cols - 1)]),
                   position - static_cast<double>(rank));
}

template <class T, class Policy>
void check_random_lines(std::uint64_t seed) {
  random_source random(seed);
  const std::vector<index> lengths =
      slow() ? std::vector<index>{1, 3, 8, 40, 300, 513, 4097}
             : std::vector<index>{1, 2, 4, 5, 9, 31, 33, 100, 513, 1024, 2049, 4096, 4097, 70'001, 1'000'000};
  for (const index length : lengths) {
    for (index trial = 0; trial < scaled(6, 1); ++trial) {
      const index spread =
          random.between(0, 1) == 0 ? 3 : (index{1} << 8 * std::min<std::size_t>(sizeof(T), 3)) / 2 - 1;
      const auto t = random_table<T>(random, random.size(scaled(2'000'000, 200) / length + 2), length, -spread, spread);
      const double q = std::array{0.0, 0.5, 0.5, 1.0, random.real(0, 1)}[random.between(0, 4)];
      scattered<T> m(random, t, 0);
      const auto found = weft::to_host(weft::quantile(Policy{}, weft::rows(m.view()), q));
      for (index row = 0; row < t.rows; ++row) {
        const double expected = quantile_of_row(t, row, q);
        if (std::abs(found[row] - expected) > 1e-6 * (1 + std::abs(expected))) {
          BOOST_FAIL("q " << q << " of row " << row << " of " << t.rows << "x" << length << " is " << found[row]
                          << ", not " << expected);
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(floats_of_any_length, Policy, policies) { check_random_lines<float, Policy>(1); }

BOOST_AUTO_TEST_CASE(narrow_and_wide_keys) {
  check_random_lines<std::int8_t, std::remove_const_t<decltype(weft::custom)>>(2);
  check_random_lines<double, std::remove_const_t<decltype(weft::custom)>>(3);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(nan_infinity_and_the_largest_numbers, Policy, policies) {
  constexpr float most = std::numeric_limits<float>::max();
  for (const index half : {index{1}, scaled(30'000, 300)}) {
    const auto median_of = [&](float low, float high, float last) {
      std::vector<float> values(2 * half, low);
      std::fill_n(values.begin(), half, high);
      values.back() = last;
      return weft::median(Policy{}, weft::to_device(values));
    };
    BOOST_TEST(std::isnan(median_of(1, 2, -nan)));
    BOOST_TEST(median_of(inf, inf, inf) == inf);
    BOOST_TEST(median_of(-inf, 3, -inf) == -inf);
    BOOST_TEST(median_of(-most, most, -most) == 0);
  }
}

BOOST_AUTO_TEST_CASE(bad_arguments_write_nothing) {
  const weft::matrix<float> m{{1, 2}, {3, 9}};
  weft::vector<float> out{7, 7};
  for (const double q : {-0.1, 1.1, double{nan}})
    BOOST_CHECK_EXCEPTION(weft::quantile(weft::rows(m), out, q), weft::value_error, says("from 0 to 1"));
  BOOST_CHECK_THROW(weft::median(weft::rows(weft::matrix<float>(2, 0)), out), weft::shape_error);
  CHECK_ELEMENTS(out, {7, 7});
  BOOST_TEST(weft::median(m) == 2.5F);
}

}  // namespace

// The elementwise names: their types, their values where C++ has none, stretching, and compound assignment.
// test/numpy compares their ordinary values with NumPy's.
#include <cmath>
#include <cuda/std/complex>
#include <limits>
#include <sstream>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::as_col;
using weft::as_row;
using weft::index;
namespace views = weft::views;

template <class T>
const weft::vector<T>& some();

#define CHECK_TYPE(T, ...) static_assert(std::is_same_v<weft::value_t<decltype(__VA_ARGS__)>, T>)
CHECK_TYPE(float, exp(some<float>()));
CHECK_TYPE(float, sqrt(some<__half>()));
CHECK_TYPE(double, log(some<std::int8_t>()));
CHECK_TYPE(int, abs(some<std::int8_t>()));
CHECK_TYPE(unsigned, abs(some<unsigned>()));
CHECK_TYPE(float, abs(some<cuda::std::complex<float>>()));
CHECK_TYPE(cuda::std::complex<float>, exp(some<cuda::std::complex<float>>()));
CHECK_TYPE(float, pow(some<float>(), 2.0F));
CHECK_TYPE(double, pow(some<float>(), 2));
CHECK_TYPE(float, clamp(some<float>(), 0, 1));
CHECK_TYPE(float, where(some<int>(), some<__half>(), 0));
CHECK_TYPE(__half, where(some<bool>(), some<__half>(), some<__half>()));
CHECK_TYPE(bool, 1 < some<__half>());
CHECK_TYPE(bool, some<bool>() & some<bool>());
CHECK_TYPE(int, some<bool>() & 1);
CHECK_TYPE(std::int64_t, views::concat(some<int>(), some<unsigned>()));
CHECK_TYPE(cuda::std::complex<double>, where(some<bool>(), some<cuda::std::complex<float>>(), 1.0));
CHECK_TYPE(bool, 0 == some<cuda::std::complex<float>>());
CHECK_TYPE(double, views::concat(some<float>(), some<double>()));
static_assert(std::is_same_v<decltype(dot(some<int>(), some<int>())), std::int64_t>);
static_assert(!std::is_constructible_v<bool, decltype(some<int>() == 1)>);

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr int lowest = std::numeric_limits<int>::min();

BOOST_AUTO_TEST_CASE(integer_operators_have_no_undefined_case) {
  const weft::vector<int> x{7, -7, lowest, lowest, -8};
  const weft::vector<int> y{0, 2, -1, 32, 1};
  CHECK_ELEMENTS(x % y, {0, -1, 0, 0, 0});
  CHECK_ELEMENTS(x << y, {7, -28, 0, 0, -16});
  CHECK_ELEMENTS(x >> y, {7, -2, -1, -1, -4});
  CHECK_ELEMENTS(abs(x), {7, 7, lowest, lowest, 8});
}

BOOST_AUTO_TEST_CASE(numbers_are_compared_by_value) {
  const weft::vector<unsigned> u{0, 4'000'000'000};
  CHECK_ELEMENTS(u > -1, {true, true});
  CHECK_ELEMENTS(clamp(u, -5, 9), {0, 9});
  CHECK_ELEMENTS(clamp(weft::vector<int>{-5, -2, 5}, -3, SIZE_MAX), {-3, -2, 5});
  CHECK_ELEMENTS((weft::vector<int>{16'777'216, 16'777'217} > 16'777'216.0F), {false, true});
  const weft::vector<float> x{nan, 0, 2};
  CHECK_ELEMENTS(x != x || !x, {true, true, false});
  CHECK_ELEMENTS(isnan(clamp(x, 0, 1)), {true, false, false});
}

BOOST_AUTO_TEST_CASE(shifts_and_pipes_keep_their_other_meanings) {
  const weft::vector<int> x{1, 2};
  std::ostringstream text;
  text << (x << 1) << ' ' << ((x | 4) | views::transform(std::negate{}));
  BOOST_TEST(text.str() == "2 4 -5 -6");
}

BOOST_AUTO_TEST_CASE(rows_and_columns_stretch_and_nothing_else_does) {
  weft::matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  const weft::vector<int> three{10, 20, 30};
  const weft::vector<int> two{1, -1};
  CHECK_ELEMENTS(m * as_col(two) + 2 * as_row(three + 1), {23, 44, 65, 18, 37, 56});
  CHECK_ELEMENTS(views::zip_transform(std::plus{}, as_col(two), as_row(three)), {11, 21, 31, 9, 19, 29});
  BOOST_TEST((weft::matrix<int>(0, 3) + as_row(three)).rows() == 0);
  BOOST_CHECK_EXCEPTION(static_cast<void>(m + as_row(two)), weft::shape_error, says("2x3 but another is 1x2"));
  BOOST_CHECK_THROW(static_cast<void>(m + weft::matrix<int>(1, 3)), weft::shape_error);
  BOOST_CHECK_THROW(static_cast<void>(m + as_col(weft::vector<int>(1))), weft::shape_error);
  BOOST_CHECK_THROW(static_cast<void>(m + (as_row(three) + weft::matrix<int>(1, 3))), weft::shape_error);
  weft::copy(as_row(views::row(m, 1)), m);
  CHECK_ELEMENTS(m, {4, 5, 6, 4, 5, 6});
}

BOOST_AUTO_TEST_CASE(compound_assignment_reads_before_it_writes) {
  const index n = scaled(1000, 40);
  weft::matrix<int> m = as_matrix(views::iota(n * n), n, n);
  const int* const memory = m.data();
  m -= as_row(views::row(m, 0));
  BOOST_TEST(weft::to_host(m) == tabulate(n, n, [&](index i, index) { return static_cast<int>(i * n); }).values);
  m = views::shift(m, -1, 0, 7);
  BOOST_TEST(weft::to_host(m) ==
             tabulate(n, n, [&](index i, index) { return static_cast<int>(i == 0 ? 7 : (i - 1) * n); }).values);
  BOOST_TEST(m.data() == memory);

  weft::vector<int> v{1, 2, 3, 4};
  (views::slice(v, {0, 4, 2}) *= 10) += 1;
  v /= 2.0;
  CHECK_ELEMENTS(v, {5, 1, 15, 2});
}

BOOST_AUTO_TEST_CASE(a_failed_compound_assignment_changes_nothing) {
  weft::vector<int> v{1, 2};
  BOOST_CHECK_THROW(v += weft::vector<int>(3), weft::shape_error);
  BOOST_CHECK_THROW((v += views::gather(v, weft::vector<int>{1, 2})), weft::value_error);
  BOOST_CHECK_THROW(as_row(v) += weft::matrix<int>(2, 2), weft::shape_error);
  CHECK_ELEMENTS(v, {1, 2});
}

BOOST_AUTO_TEST_CASE(one_element_goes_to_or_from_the_host) {
  weft::matrix<double> m(2, 3);
  weft::set(m, 1, 2, 5);
  weft::set(weft::custom, views::row(m, 0), 1, 4);
  BOOST_TEST(weft::get(m, 1, 2) == 5);
  BOOST_TEST(weft::get(weft::library, views::col(m, 1), 0) == 4);
  BOOST_TEST(weft::get(views::transpose(m * 2), 2, 1) == 10);
  BOOST_CHECK_EXCEPTION(static_cast<void>(weft::get(m, 2, 0)), weft::value_error, says("(2, 0) is outside the 2x3"));
  BOOST_CHECK_EXCEPTION(weft::set(views::flatten(m), -1, 1), weft::value_error, says("index -1 is outside the 6"));
  CHECK_ELEMENTS(m, {0, 4, 0, 0, 0, 5});
}

}  // namespace

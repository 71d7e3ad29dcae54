// Running sums that people sample from, and means and variances at the edges of their types.
#include <cmath>
#include <limits>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;
namespace views = weft::views;

template <class T>
T weight_at(index i) {
  return i % 3 != 0 ? static_cast<T>(i % 10) / 10 : 0;
}

/// Counts the places where a running sum moves against its element, or is further from the truth than `tolerance`.
template <class T>
int wrong_steps(const table<T>& x, const std::vector<T>& sums, bool exclusive, double tolerance) {
  int wrong = 0;
  for (index i = 0; i < x.rows; ++i) {
    long double truth = 0;
    T before = 0;
    for (index j = 0; j < x.cols; ++j) {
      const T added = !exclusive ? x(i, j) : (j > 0 ? x(i, j - 1) : 0);
      const T sum = sums[static_cast<std::size_t>(i * x.cols + j)];
      truth += added;
      if (sum < before || (added == 0 && sum != before) || std::abs(sum - truth) > tolerance * truth) ++wrong;
      before = sum;
    }
  }
  return wrong;
}

template <class T, class Policy>
void check_running_sums(Policy policy, index lines, index length, double tolerance) {
  BOOST_TEST_INFO_SCOPE(lines << " lines of " << length << ", " << sizeof(T) << " bytes");
  random_source random(1);
  const auto x = tabulate(lines, length, [&](index i, index j) {
    if (i % 2 == 0 && j < length / 2) return weight_at<T>(j);
    return j / 70 % 3 == 0 || random.between(0, 1) == 0 ? T{0} : static_cast<T>(std::exp(random.real(-30, 3)));
  });
  const weft::matrix<T> m = x.on_device();
  BOOST_TEST(wrong_steps(x, weft::to_host(weft::inclusive_scan(policy, weft::rows(m))), false, tolerance) == 0);
  BOOST_TEST(wrong_steps(x, weft::to_host(weft::exclusive_scan(policy, weft::rows(m), T{0})), true, tolerance) == 0);
  weft::matrix<T> turned = views::transpose(m);
  weft::inclusive_scan(policy, weft::cols(turned), turned);
  BOOST_TEST(wrong_steps(x, weft::to_host(views::transpose(turned)), false, tolerance) == 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_running_sum_never_falls_and_stays_level_at_a_zero, Policy, policies) {
  const index longest = scaled(1 << 23, on_gpu ? 70001 : 9001);
  for (const auto& [lines, length] :
       {std::pair<index, index>{1, 2000}, {1, longest}, {3, longest / 3}, {40, longest / 40}}) {
    check_running_sums<float>(Policy{}, lines, length, 6.1e-8);  // One rounding.
    check_running_sums<double>(Policy{}, lines, length, 1e-13);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_running_sum_keeps_infinities_and_comes_back_into_range, Policy, policies) {
  constexpr float inf = std::numeric_limits<float>::infinity();
  CHECK_ELEMENTS(weft::inclusive_scan(Policy{}, weft::vector<float>{3e38F, 3e38F, -3e38F}), {3e38F, inf, 3e38F});
  std::vector<float> x(static_cast<std::size_t>(scaled(100000, 3000)), 1e-45F);
  x[1000] = inf;
  x[2000] = -inf;
  const auto sums = weft::to_host(weft::inclusive_scan(Policy{}, weft::to_device(x)));
  BOOST_TEST(sums[999] == 1000 * 1e-45F);
  BOOST_TEST(std::count(sums.begin(), sums.end(), inf) == 1000);
  BOOST_TEST(std::all_of(sums.begin() + 2000, sums.end(), [](float sum) { return std::isnan(sum); }));
}

template <class T, class Policy>
void check_large_means(Policy policy, T large) {
  BOOST_TEST(weft::mean(policy, weft::vector<T>(4, large)) == large);
  BOOST_TEST(weft::mean(policy, weft::vector<T>{large, large, -large, -large}) == 0);
  const T top = std::numeric_limits<T>::max();
  const weft::matrix<T> m(3, scaled(100001, 3001), top);
  for (const T mean : weft::to_host(weft::mean(policy, weft::rows(m)))) BOOST_TEST(mean / top > 0.999999);
  BOOST_TEST(weft::max(weft::mean(policy, weft::rows(m))) <= top);
  BOOST_TEST(weft::min(weft::mean(policy, weft::cols(m))) / top > 0.999999);
  const T least = std::numeric_limits<T>::denorm_min();
  BOOST_TEST(weft::mean(policy, weft::vector<T>(64, least)) == least);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_mean_does_not_overflow, Policy, policies) {
  check_large_means(Policy{}, 2e38F);
  check_large_means(Policy{}, 1e308);
}

template <class T, class Policy>
void check_large_variances(Policy policy, T root) {
  const index length = scaled(5000, 300);
  BOOST_TEST(weft::variance(policy, weft::vector<T>{root, -root}) == root * root,
             boost::test_tools::tolerance(T(1e-6)));
  const auto alternating = tabulate(1, length, [&](index, index j) { return j % 2 == 0 ? root : -root; });
  BOOST_TEST(weft::variance(policy, alternating.on_device()) == root * root, boost::test_tools::tolerance(T(1e-6)));

  // Row i has its one lowest value at place i.
  const index side = scaled(600, 70);
  const auto m =
      tabulate(side, side, [](index i, index j) { return i == j ? std::numeric_limits<T>::lowest() : 0; }).on_device();
  const std::vector<T> infinite(static_cast<std::size_t>(side), std::numeric_limits<T>::infinity());
  BOOST_CHECK(weft::to_host(weft::variance(policy, weft::rows(m))) == infinite);
  BOOST_CHECK(weft::to_host(weft::variance(policy, weft::cols(m))) == infinite);
  BOOST_TEST(weft::variance(policy, m) == infinite[0]);
  BOOST_TEST(weft::variance(policy, weft::vector<T>(length, std::numeric_limits<T>::max())) == 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_variance_overflows_only_if_its_value_does, Policy, policies) {
  check_large_variances(Policy{}, 1e19F);
  check_large_variances(Policy{}, 1e154);
}

template <class T, class Policy>
void check_far_elements(Policy policy, index length, double scale, double offset) {
  random_source random(2);
  const auto x = tabulate(12, length, [&](index i, index j) {
    const double far = j == (i < 6 ? 0 : i * i % length) ? 1000 : 0;
    const double noise = i % 3 == 0 ? 0.7 : random.real(-1.7, 1.7);
    return T(static_cast<float>(scale * (noise + far + (i % 2 == 0 ? 0 : offset))));
  });
  const weft::matrix<T> m = x.on_device();
  const weft::matrix<T> turned = views::transpose(m);
  const auto by_rows = weft::to_host(weft::variance(policy, weft::rows(m)));
  const auto by_cols = weft::to_host(weft::variance(policy, weft::cols(turned)));
  for (index i = 0; i < x.rows; ++i) {
    const auto n = static_cast<double>(length);
    const auto at = [&](index j) { return double{static_cast<float>(x(i, j))}; };
    double mean = 0;
    double truth = 0;
    for (index j = 0; j < length; ++j) mean += at(j) / n;
    for (index j = 0; j < length; ++j) truth += (at(j) - mean) * (at(j) - mean) / n;
    BOOST_TEST(std::abs(by_rows[static_cast<std::size_t>(i)] / truth - 1) < 1e-6, "row " << i << " of " << length);
    BOOST_TEST(std::abs(by_cols[static_cast<std::size_t>(i)] / truth - 1) < 1e-6, "column " << i << " of " << length);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_far_element_costs_a_variance_no_digits, Policy, policies) {
  for (const index length : {index{3}, index{5}, index{31}, index{47}, index{1000}, scaled(100000, 2500)}) {
    check_far_elements<float>(Policy{}, length, 1, 1e4);
    check_far_elements<__half>(Policy{}, length, 1, 100);
    check_far_elements<__nv_bfloat16>(Policy{}, length, 1, 100);
    check_far_elements<float>(Policy{}, length, 3e16, 1e4);  // The squares overflow, and their mean does not.
  }
}

}  // namespace

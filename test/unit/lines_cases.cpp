// The rules on single inputs, called from plain C++.
#include <functional>
#include <limits>

#include "lines.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::cols;
using weft::index;
using weft::rows;
using weft::to_host;
namespace views = weft::views;

constexpr float inf = weft::infinity<float>;
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

using numbers = boost::mpl::list<float, double, std::int32_t, std::int64_t>;

template <class T>
using lines_of = decltype(rows(std::declval<weft::matrix<T>>()));

static_assert(std::is_same_v<decltype(weft::reduce(std::declval<lines_of<int>>())), weft::vector<std::int64_t>>);
static_assert(std::is_same_v<decltype(weft::mean(std::declval<lines_of<int>>())), weft::vector<double>>);
static_assert(std::is_same_v<decltype(weft::argmin(weft::vector<float>())), index>);
static_assert(std::is_same_v<decltype(weft::inclusive_scan(weft::vector<int>())), weft::vector<std::int64_t>>);
static_assert(std::is_same_v<decltype(weft::exclusive_scan(weft::vector<float>(), 0)), weft::vector<float>>);
static_assert(std::is_same_v<decltype(weft::softmax(std::declval<lines_of<float>>())), weft::matrix<float>>);

BOOST_AUTO_TEST_CASE_TEMPLATE(every_algorithm_is_compiled_for_the_common_types, T, numbers) {
  weft::matrix<T> m{{4, 2, 6}, {1, 7, 1}};
  CHECK_ELEMENTS(weft::reduce(rows(m)), {12, 9});
  CHECK_ELEMENTS(weft::reduce(cols(m), 1, std::multiplies{}), {4, 14, 6});
  CHECK_ELEMENTS(weft::reduce(cols(m), 4.5, weft::maximum{}), {4.5, 7, 6});
  CHECK_ELEMENTS(weft::min(rows(m)), {2, 1});
  CHECK_ELEMENTS(weft::max(cols(m)), {4, 7, 6});
  CHECK_ELEMENTS(weft::argmin(rows(m)), {1, 0});
  CHECK_ELEMENTS(weft::argmax(cols(m)), {0, 1, 0});
  CHECK_ELEMENTS(weft::mean(rows(m)), {4, 3});
  CHECK_ELEMENTS(weft::variance(cols(m)), {2.25, 6.25, 6.25});
  BOOST_TEST(weft::mean(m) == 3.5);
  BOOST_TEST(weft::argmax(views::transpose(m)) == 3);
  CHECK_ELEMENTS(weft::inclusive_scan(rows(m)), {4, 6, 12, 1, 8, 9});
  CHECK_ELEMENTS(weft::inclusive_scan(rows(m), weft::minimum{}), {4, 2, 2, 1, 1, 1});
  CHECK_ELEMENTS(weft::exclusive_scan(cols(m), 0.5), {0.5, 0.5, 0.5, 4.5, 2.5, 6.5});
  CHECK_ELEMENTS(weft::softmax(weft::vector<T>(2, 9)), {0.5, 0.5});
  CHECK_ELEMENTS(weft::argsort(cols(m)), {1, 0, 1, 0, 1, 0});
  const auto [values, indices] = weft::top_k(cols(m), 1, std::less{});
  BOOST_TEST(values.rows() == 3);
  CHECK_ELEMENTS(values, {1, 2, 1});
  CHECK_ELEMENTS(indices, {1, 0, 1});
  weft::sort(views::row(m, 0), std::greater<T>{});
  CHECK_ELEMENTS(m, {6, 4, 2, 1, 7, 1});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(empty_lines_have_a_sum_but_no_minimum, Policy, policies) {
  weft::matrix<float> m(0, 4);
  BOOST_TEST(weft::min(Policy{}, rows(m)).empty());
  CHECK_ELEMENTS(weft::reduce(Policy{}, cols(m), 2), {2, 2, 2, 2});
  BOOST_CHECK_EXCEPTION(std::ignore = weft::min(Policy{}, cols(m)), weft::shape_error, says("min: the input is 0x4"));
  BOOST_CHECK_THROW(std::ignore = weft::argmax(Policy{}, m), weft::shape_error);
  BOOST_CHECK_THROW(std::ignore = weft::mean(Policy{}, cols(m)), weft::shape_error);
  BOOST_CHECK_THROW(std::ignore = weft::variance(Policy{}, m), weft::shape_error);
  BOOST_TEST(weft::inclusive_scan(Policy{}, cols(m)).cols() == 4);
  BOOST_TEST(weft::softmax(Policy{}, rows(m)).empty());
  BOOST_TEST(weft::argsort(Policy{}, cols(m)).empty());
  BOOST_TEST(weft::top_k(Policy{}, cols(m), 0).values.rows() == 4);
  BOOST_CHECK_NO_THROW(weft::sort(Policy{}, cols(m)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(bad_arguments_leave_the_output_alone, Policy, policies) {
  const weft::matrix<float> m(2, 3);
  weft::matrix<float> out(2, 4, 7);
  weft::matrix<index> positions(2, 4);
  BOOST_CHECK_EXCEPTION(weft::reduce(Policy{}, rows(m), views::row(out, 0)), weft::shape_error,
                        says("reduce: the result is 2 long but the output is 4"));
  BOOST_CHECK_THROW(weft::inclusive_scan(Policy{}, rows(m), out), weft::shape_error);
  BOOST_CHECK_THROW(weft::softmax(Policy{}, cols(m), out), weft::shape_error);
  BOOST_CHECK_THROW(weft::argsort(Policy{}, cols(m), positions), weft::shape_error);
  BOOST_CHECK_THROW(weft::top_k(Policy{}, rows(m), out, positions, 3), weft::shape_error);
  BOOST_CHECK_EXCEPTION(weft::top_k(Policy{}, rows(m), out, positions, 4), weft::value_error, says("top_k: k is 4"));
  BOOST_CHECK_THROW(std::ignore = weft::top_k(Policy{}, rows(m), -1), weft::value_error);
  BOOST_CHECK_THROW(weft::sort(Policy{}, weft::vector_view<float>(out.data(), 3, 0)), weft::value_error);
  CHECK_ELEMENTS(out, (8, 7));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(infinities_are_values_like_any_other, Policy, policies) {
  BOOST_TEST(weft::min(Policy{}, weft::vector<float>(2, inf)) == inf);
  BOOST_TEST(weft::argmin(Policy{}, weft::vector<float>(2, inf)) == 0);
  BOOST_TEST(weft::max(Policy{}, weft::vector<int>(2, std::numeric_limits<int>::min())) < -2147483647);
  for (const std::size_t n : {4U, 4096U, on_gpu ? 40000U : 300U}) {
    std::vector<float> masked(n, -inf);
    BOOST_TEST(std::isnan(to_host(weft::softmax(Policy{}, weft::to_device(masked)))[0]));
    masked.back() = 0;
    std::vector<float> expected(n, 0);
    expected.back() = 1;
    BOOST_TEST(same(to_host(weft::softmax(Policy{}, weft::to_device(masked))), expected));
    masked.front() = not_a_number;
    BOOST_TEST(std::isnan(to_host(weft::softmax(Policy{}, weft::to_device(masked))).back()));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(nan_is_never_lost, Policy, policies) {
  const weft::vector<float> x{2, not_a_number, 1};
  BOOST_TEST(weft::argmin(Policy{}, weft::vector<float>(2, not_a_number)) == 0);
  BOOST_TEST(std::isnan(weft::min(Policy{}, x)));
  BOOST_TEST(std::isnan(weft::max(Policy{}, x)));
  BOOST_TEST(std::isnan(weft::variance(Policy{}, x)));
  BOOST_TEST(weft::argmin(Policy{}, x) == 1);
  BOOST_TEST(weft::argmax(Policy{}, x) == 1);
  for (const std::size_t n : {3U, 200U, on_gpu ? 20000U : 600U}) {
    std::vector<float> padded{2, -not_a_number, 1};
    padded.resize(n, inf);
    auto v = weft::to_device(padded);
    weft::sort(Policy{}, v);
    std::vector<float> expected{1, 2};
    expected.resize(n - 1, inf);
    expected.push_back(-not_a_number);
    BOOST_TEST(same(to_host(v), expected));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(ties_go_to_the_lowest_index, Policy, policies) {
  CHECK_ELEMENTS(weft::argsort(Policy{}, weft::vector<float>{0.0F, -0.0F, 0.0F}), {0, 1, 2});
  CHECK_ELEMENTS(weft::argsort(Policy{}, weft::vector<double>{0.0, -0.0, 0.0}, std::greater{}), {0, 1, 2});
  BOOST_TEST(weft::argmax(Policy{}, weft::vector<int>{1, 8, 8}) == 1);
  CHECK_ELEMENTS(weft::top_k(Policy{}, weft::vector<int>(scaled(100000, 300), 5), 3).indices, {0, 1, 2});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(accumulators_widen_and_never_narrow, Policy, policies) {
  constexpr index big = index{1} << 40;
  CHECK_ELEMENTS(weft::exclusive_scan(Policy{}, weft::vector<index>{big, 1}, 0), {0, big});
  weft::vector<double> wide(2);
  weft::inclusive_scan(Policy{}, weft::vector<float>{0x1p24F, 1}, wide);
  CHECK_ELEMENTS(wide, {0x1p24, 0x1p24 + 1});
  weft::vector<int> narrow(1);
  weft::reduce(Policy{}, weft::vector<float>(4, 0.75F), narrow);
  CHECK_ELEMENTS(narrow, {3});
  weft::argmax(Policy{}, weft::vector<float>{1, 2}, narrow);
  CHECK_ELEMENTS(narrow, {1});
  BOOST_TEST(weft::mean(Policy{}, weft::vector<index>(4, big << 22)) == 0x1p62);
  BOOST_TEST(weft::variance(Policy{}, weft::vector<index>{(big << 22) + 1, (big << 22) + 3}) == 1);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(outputs_may_overlap_inputs, Policy, policies) {
  weft::matrix<index> m{{1, 2}, {3, 4}};
  weft::reduce(Policy{}, rows(m), views::row(m, 1));
  CHECK_ELEMENTS(m, {1, 2, 3, 7});
  weft::inclusive_scan(Policy{}, rows(m), views::transpose(m));
  CHECK_ELEMENTS(m, {1, 3, 3, 10});
  weft::matrix<index> positions(2, 2);
  weft::top_k(Policy{}, rows(m), m, positions, 2);
  CHECK_ELEMENTS(m, {3, 1, 10, 3});
  weft::argsort(Policy{}, rows(m), m);
  CHECK_ELEMENTS(m, {1, 0, 1, 0});
}

BOOST_AUTO_TEST_CASE(lines_keep_a_temporary_alive) {
  const auto kept = cols(weft::matrix<int>{{1, 2}, {3, 4}, {5, 6}});
  BOOST_TEST(kept.size() == 2);
  BOOST_TEST(kept.length() == 3);
  CHECK_ELEMENTS(weft::reduce(kept), {9, 12});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_long_float_sum_is_good_to_a_millionth, Policy, policies) {
  const index n = scaled(1 << 28, on_gpu || std::is_same_v<const Policy, decltype(weft::custom)> ? 1 << 14 : 1 << 22);
  const weft::vector<float> tenths(n, 0.1F);
  const double exact = static_cast<double>(0.1F) * static_cast<double>(n);
  BOOST_TEST(near(std::vector{weft::reduce(Policy{}, tenths)}, {exact}, 1e-6));
  BOOST_TEST(
      near(to_host(weft::reduce(Policy{}, cols(weft::as_matrix(tenths, n / 2, 2)))), {exact / 2, exact / 2}, 1e-6));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(scans_repeat_to_the_bit, Policy, policies) {
  random_source random(6);
  const index n = scaled(100000, 1000);
  const auto x = tabulate(1, n, [&](index, index) { return random.real(-1, 1); }).on_device();
  const auto first = to_host(weft::inclusive_scan(Policy{}, rows(x)));
  for (int run = 0; run < scaled(50, 3); ++run)
    BOOST_TEST(same(to_host(weft::inclusive_scan(Policy{}, rows(x))), first));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_wider_less_is_still_the_named_order, Policy, policies) {
  weft::vector<float> v{8, not_a_number, 6, 7};
  CHECK_ELEMENTS(weft::argsort(Policy{}, v, std::greater<double>{}), {1, 0, 3, 2});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_floating_output_does_not_round_an_integer_sum, Policy, policies) {
  constexpr index large = index{1} << 60;
  weft::vector<double> out(1);
  weft::reduce(Policy{}, weft::vector<index>{large, 1, -large}, out);
  CHECK_ELEMENTS(out, {1.0});
}

BOOST_AUTO_TEST_CASE(an_init_that_would_wrap_is_refused) {
  const weft::vector<int> v{1, 2};
  BOOST_CHECK_EXCEPTION((void)weft::reduce(v, ~std::uint64_t{0}, weft::minimum{}), weft::value_error,
                        says("18446744073709551615"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_variance_that_overflows_is_infinite, Policy, policies) {
  BOOST_TEST(weft::variance(Policy{}, weft::vector<float>{0, 1e20F}) == inf);
}

}  // namespace

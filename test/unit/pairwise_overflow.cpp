// A distance between integers is exact or an error. From plain C++, under every policy.
#include <functional>
#include <thread>

#include "pairwise.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using std::int64_t;
using weft::cols;
using weft::index;
using weft::matrix;
using weft::rows;
using weft::squared_l2;
using weft::to_host;
using weft::value_error;
namespace views = weft::views;

#define CHECK_OVERFLOWS(...) BOOST_CHECK_EXCEPTION((void)(__VA_ARGS__), value_error, says("pairwise<double>"))

BOOST_AUTO_TEST_CASE_TEMPLATE(the_nearest_time_is_found_in_double, Policy, policies) {
  const matrix<int64_t> now{{0}};
  const matrix<int64_t> times{{60'000'000'000}, {4'000'000'000}};
  const auto d = views::pairwise(now, times, squared_l2{});
  CHECK_OVERFLOWS(weft::argmin(Policy{}, rows(d)));
  CHECK_OVERFLOWS(weft::argmin(Policy{}, d));
  CHECK_OVERFLOWS(weft::top_k(Policy{}, rows(d), 1, std::less{}));
  CHECK_ELEMENTS(weft::argmin(Policy{}, rows(views::pairwise<double>(now, times, squared_l2{}))), {1});
  CHECK_ELEMENTS(weft::argmin(Policy{}, rows(views::pairwise(now, times, weft::l1{}))), {1});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(only_a_search_whose_winners_fit_succeeds, Policy, policies) {
  constexpr int top = weft::infinity<int>;
  for (const index k : {2, 9}) {
    const matrix<int> x(33, k, top);
    const auto y = tabulate(35, k, [](index j, index) { return j == 7 || j == 34 ? top - static_cast<int>(j) : -top; });
    const auto d = views::pairwise(x, y.on_device(), squared_l2{});
    BOOST_TEST(to_host(weft::argmin(Policy{}, rows(d))).back() == 7);
    BOOST_TEST(weft::min(Policy{}, d) == 49 * k);
    BOOST_TEST(to_host(weft::top_k(Policy{}, rows(d), 2, std::less{}).indices).back() == 34);
    BOOST_TEST(weft::max(Policy{}, views::col(d, 7)) == 49 * k);
    CHECK_OVERFLOWS(weft::top_k(Policy{}, rows(d), 3, std::less{}));
    CHECK_OVERFLOWS(weft::argmin(Policy{}, cols(d)));
    CHECK_OVERFLOWS(weft::argmax(Policy{}, rows(d)));
    CHECK_OVERFLOWS(weft::argsort(Policy{}, rows(d)));
    CHECK_OVERFLOWS(weft::mean(Policy{}, d));
    CHECK_OVERFLOWS(weft::reduce(Policy{}, views::diagonal(d)));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(near_points_far_from_the_origin_do_not_overflow, Policy, policies) {
  for (const index k : {3, 9}) {
    const auto x = tabulate(37, k, [](index i, index) { return 1'700'000'000'000'000'000 + i; }).on_device();
    BOOST_TEST(weft::max(Policy{}, views::pairwise(x, x, squared_l2{})) == 36 * 36 * k);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(each_metric_is_exact_up_to_the_top_of_its_type, Policy, policies) {
  constexpr int64_t top = weft::infinity<int64_t>;
  const matrix<int64_t> x{{top, 0}};
  const matrix<int64_t> y{{0, 0}};
  BOOST_TEST(weft::max(Policy{}, views::pairwise(x, y, weft::l1{})) == top);
  CHECK_OVERFLOWS(weft::max(Policy{}, views::pairwise(x, matrix<int64_t>{{0, 1}}, weft::l1{})));
  CHECK_OVERFLOWS(weft::max(Policy{}, views::pairwise(x, matrix<int64_t>{{-top, top}}, weft::l1{})));
  CHECK_OVERFLOWS(weft::max(Policy{}, views::pairwise(x, matrix<int64_t>{{-1, 0}}, weft::chebyshev{})));
  CHECK_OVERFLOWS(weft::matmul(Policy{}, x, views::transpose(y), squared_l2{}));
  const matrix<int> small{{0}, {46340}};
  BOOST_TEST(weft::max(Policy{}, views::pairwise<int>(small, small, squared_l2{})) == 46340 * 46340);
  CHECK_OVERFLOWS(weft::max(Policy{}, views::pairwise<int>(small, matrix<int>{{-1}}, squared_l2{})));
}

BOOST_AUTO_TEST_CASE(a_queued_call_reports_at_the_next_wait_of_the_thread_that_made_it) {
  const matrix<int> x{{0}, {100000}};
  const auto d = views::pairwise(x, x, squared_l2{});
  std::thread([&] {
    matrix<int> narrow(2, 2);
    weft::copy(d, narrow);
    CHECK_OVERFLOWS(weft::synchronize());
  }).join();
  CHECK_ELEMENTS(d, {0, 10'000'000'000, 10'000'000'000, 0});
}

}  // namespace

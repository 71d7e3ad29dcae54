// views::product and views::pairwise from plain C++, under every policy.
#include "pairwise.hpp"

#include <functional>
#include <limits>

#include "data.hpp"
#include "weft/weft.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "gpu_support.hpp"
#endif

namespace {

using namespace support;
using std::int64_t;
using weft::cols;
using weft::index;
using weft::matrix;
using weft::rows;
using weft::squared_l2;
using weft::to_host;
namespace views = weft::views;

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float inf = weft::infinity<float>;

/// Whether copying `view` under `policy` gives `expected`.
template <class Policy, class View, class T>
auto copies_as(const Policy& policy, const View& view, const table<T>& expected) {
  matrix<T> out(expected.rows, expected.cols);
  weft::copy(policy, view, out);
  return same(to_host(out), expected.values);
}

template <class T, class Distance, class Policy>
void check_metrics(const Policy& policy) {
  random_source random(1);
  const auto x = random_table<T>(random, scaled(150, 9), 11, -50, 50);
  const auto y = random_table<T>(random, scaled(70, 35), 11, -50, 50);
  scattered<T> left(random, x, 99);
  const auto with = [&](auto metric) { return views::pairwise(left.view(), y.on_device(), metric); };
  static_assert(std::is_same_v<weft::value_t<decltype(with(weft::l1{}))>, Distance>);
  const auto greater = [](Distance s, Distance d) { return std::max(s, d); };
  BOOST_TEST(copies_as(policy, with(squared_l2{}), squared_distances<Distance>(x, y)));
  BOOST_TEST(copies_as(policy, with(weft::l1{}), loop_distances<Distance>(x, y, std::plus{})));
  BOOST_TEST(copies_as(policy, with(weft::chebyshev{}), loop_distances<Distance>(x, y, greater)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(each_metric_matches_a_loop, Policy, policies) {
  check_metrics<float, float>(Policy{});
  check_metrics<double, double>(Policy{});
  check_metrics<int, int64_t>(Policy{});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(lines_and_the_whole_reduce_as_the_stored_matrix_would, Policy, policies) {
  random_source random(2);
  const std::vector<product_size> few{{40, 35, 3}, {33, 34, 9}, {1, 9, 2}};
  for (const product_size size : crawling() ? few : fused_sizes()) {
    // Few distinct values, so that ties abound.
    const auto x = random_table<float>(random, size.m, size.k, 0, 3);
    const auto y = random_table<float>(random, size.n, size.k, 0, 3);
    scattered left(random, x, nan);
    scattered right(random, y, nan);
    const auto d = views::pairwise(left.view(), right.view(), squared_l2{});
    const auto stored = squared_distances<float>(x, y);
    const auto check = [&](const auto& lines, const table<float>& t) {
      const auto nearest = stable_positions(t, 1, std::less{});
      BOOST_TEST(same(to_host(weft::argmin(Policy{}, lines)), nearest));
      BOOST_TEST(same(to_host(weft::max(Policy{}, lines)), elements_at(t, stable_positions(t, 1, std::greater{}))));
      BOOST_TEST(same(to_host(weft::reduce(Policy{}, lines, 7.0F)), running(folds::total, t, 7.0F, std::plus{})));
      const index keep = std::min<index>(t.cols, 5);
      const auto top = weft::top_k(Policy{}, lines, keep, std::less{});
      BOOST_TEST(same(to_host(top.indices), stable_positions(t, keep, std::less{})));
      BOOST_TEST(same(to_host(top.values), elements_at(t, stable_positions(t, keep, std::less{}))));
    };
    BOOST_TEST_CONTEXT(size) {
      check(rows(d), stored);
      check(cols(d), turned(stored));
      if (crawling() && size.k > 3) continue;  // The whole is reduced by the kernels that the rows have just run.
      const auto furthest = stable_positions(as_one_line(stored), 2, std::greater{});
      BOOST_TEST(weft::argmax(Policy{}, d) == furthest[0]);
      BOOST_TEST(weft::argmin(Policy{}, views::transpose(d)) ==
                 stable_positions(as_one_line(turned(stored)), 1, std::less{})[0]);
      BOOST_TEST(same(to_host(weft::top_k(Policy{}, views::flatten(d), 2).indices), furthest));
      BOOST_TEST(weft::reduce(Policy{}, d, 0.5) == std::accumulate(stored.values.begin(), stored.values.end(), 0.5));
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(distances_are_exact_far_from_the_origin, Policy, policies) {
  const matrix<float> x{{10000, 0}, {10000, 1}};
  BOOST_TEST(copies_as(Policy{}, views::pairwise(x, x, squared_l2{}), table<float>{2, 2, {0, 1, 1, 0}}));
  CHECK_ELEMENTS(weft::argmin(Policy{}, rows(views::pairwise(x, x, squared_l2{}))), {0, 1});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(points_may_be_lazy, Policy, policies) {
  const matrix<float> x{{1, 0}, {-2, 0}, {0, 5}};
  const auto d = views::pairwise(x, -x, squared_l2{});  // 4 1 26, 1 16 29, 26 29 100
  CHECK_ELEMENTS(weft::argmin(Policy{}, cols(d)), {1, 0, 0});
  CHECK_ELEMENTS(weft::top_k(Policy{}, rows(d), 1).values, {26, 29, 100});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_first_nan_wins_and_infinities_tie, Policy, policies) {
  for (const index k : {2, 9}) {
    if (crawling() && k > 2) break;  // Which value wins does not bear on races.
    const index n = crawling() ? 41 : scaled(3000, 70);
    const matrix<float> x(on_gpu ? 40 : 2, k);
    const auto with = [&](float usual, float odd) {
      const auto at = [&](index j, index p) { return p == 1 && (j == 37 || j == 39 || j == n - 1) ? odd : usual; };
      return rows(views::pairwise(x, tabulate(n, k, at).on_device(), squared_l2{}));
    };
    BOOST_TEST(to_host(weft::argmin(Policy{}, with(1, nan))).back() == 37);
    BOOST_TEST(to_host(weft::argmax(Policy{}, with(inf, nan))).back() == 37);
    BOOST_TEST(std::isnan(to_host(weft::min(Policy{}, with(1, nan))).back()));
    BOOST_TEST(to_host(weft::argmin(Policy{}, with(inf, inf))).back() == 0);
    BOOST_TEST(to_host(weft::top_k(Policy{}, with(inf, nan), 2).indices).back() == 39);
    BOOST_TEST(to_host(weft::top_k(Policy{}, with(1, nan), 38, std::less{}).indices).back() == 38);
    BOOST_TEST(to_host(weft::top_k(Policy{}, with(nan, nan), 4, std::less{}).indices).back() == 3);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(other_algorithms_and_nestings_read_a_stored_product, Policy, policies) {
  const matrix<int> a{{1, 2}, {3, 4}, {5, 6}};
  const matrix<int> b{{1, 0, -1}, {0, 1, 2}};
  const auto p = views::product(a, b);  // 1 2 3, 3 4 5, 5 6 7
  CHECK_ELEMENTS(weft::inclusive_scan(Policy{}, cols(p)), {1, 2, 3, 4, 6, 8, 9, 12, 15});
  CHECK_ELEMENTS(weft::inclusive_scan(Policy{}, views::flatten(p)), {1, 3, 6, 9, 13, 18, 23, 29, 36});
  CHECK_ELEMENTS(weft::argsort(Policy{}, views::col(p, 1), std::greater{}), {2, 1, 0});
  CHECK_ELEMENTS(weft::matmul(Policy{}, p, a), {22, 28, 40, 52, 58, 76});
  CHECK_ELEMENTS(weft::max(Policy{}, rows(views::product(b, views::product(p, a)))), {-36, 204});
  BOOST_TEST(copies_as(Policy{}, views::submatrix(p, 1, 1, 2, 2), table<int>{2, 2, {4, 5, 6, 7}}));
  BOOST_TEST(copies_as(Policy{}, -views::transpose(views::product(a, b, weft::min_plus{})),
                       table<int>{3, 3, {-2, -4, -6, -1, -3, -5, 0, -2, -4}}));
  BOOST_TEST(weft::reduce(Policy{}, views::product(a, weft::vector<int>{1, 10})) == 129);
  CHECK_ELEMENTS(views::product(a, weft::vector<int>{1, 10}), {21, 43, 65});
  CHECK_ELEMENTS(views::repeat_rows(views::row(p, 2), 2), {5, 6, 7, 5, 6, 7});
  const matrix<float> level{{1}, {1}};
  CHECK_ELEMENTS(weft::softmax(Policy{}, rows(views::pairwise(level, level, weft::l1{}))), {0.5F, 0.5F, 0.5F, 0.5F});
}

BOOST_AUTO_TEST_CASE(a_wide_matrix_holds_what_the_operands_could_not) {
  const matrix<int> a{{100000, 100000}};
  const matrix<int64_t> wide = views::product(a, views::transpose(a));
  const matrix<double> real = views::pairwise(a, matrix<int>{{0, 0}}, squared_l2{});
  CHECK_ELEMENTS(wide, {20000000000});
  CHECK_ELEMENTS(real, {2e10});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_wider_output_widens_a_variance, Policy, policies) {
  const matrix<float> x{{0}};
  const matrix<float> y{{0}, {8194}};
  weft::vector<double> spread(1);
  weft::variance(Policy{}, rows(views::pairwise(x, y, weft::l1{})), spread);
  CHECK_ELEMENTS(spread, {4097.0 * 4097});  // No float holds it.
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_output_may_overlap_the_operands, Policy, policies) {
  matrix<float> a{{1, 2}, {3, 4}};
  weft::copy(Policy{}, views::product(a, a), a);
  CHECK_ELEMENTS(a, {7, 10, 15, 22});
  weft::max(Policy{}, rows(views::pairwise(a, a, squared_l2{})), views::col(a, 0));
  CHECK_ELEMENTS(a, {208, 10, 208, 22});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(empty_shapes_work_and_bad_ones_throw, Policy, policies) {
  const matrix<float> none(0, 3);
  const matrix<float> flat(40, 0);
  const auto d = views::pairwise(none, matrix<float>(2, 3), squared_l2{});
  BOOST_TEST(weft::argmin(Policy{}, rows(d)).size() == 0);
  CHECK_ELEMENTS(weft::reduce(Policy{}, cols(d), 5.0F), {5, 5});
  BOOST_CHECK_THROW((void)weft::argmin(Policy{}, cols(d)), weft::shape_error);
  BOOST_TEST(weft::max(Policy{}, views::pairwise(flat, flat, squared_l2{})) == 0);
  BOOST_TEST(weft::max(weft::matmul(Policy{}, flat, views::transpose(flat))) == 0);
  BOOST_TEST(weft::min(Policy{}, views::pairwise(flat, flat, weft::min_plus{})) == inf);
  BOOST_CHECK_EXCEPTION(views::pairwise(none, flat, weft::l1{}), weft::shape_error, says("x is 0x3 but y is 40x0"));
  BOOST_CHECK_EXCEPTION(views::product(none, flat), weft::shape_error, says("product: a is 0x3 but b is 40x0"));
  const matrix<float> vast(index{1} << 40, 0);
  BOOST_CHECK_THROW(views::pairwise(vast, vast, weft::l1{}), weft::shape_error);
}

BOOST_AUTO_TEST_CASE(scratch_memory_is_bounded,
                     *boost::unit_test::precondition([](auto) { return !on_gpu || !slow(); })) {
  const index n = on_gpu ? 16000 : 2500;
  const auto x = tabulate(n, 2, [](index i, index p) { return static_cast<double>(i * p); }).on_device();
  const auto d = views::pairwise(x, x, weft::l1{});
  measured_resource memory;
  const auto policy = weft::automatic.with(memory);
  const auto furthest = to_host(weft::argmax(policy, cols(d)));
  BOOST_TEST(same(furthest, tabulate(1, n, [&](index, index j) { return j < n / 2 ? n - 1 : 0; }).values));
  BOOST_TEST(weft::argmax(policy, d) == n - 1);
  BOOST_TEST(weft::variance(policy, d) == static_cast<double>(n * n) / 18, boost::test_tools::tolerance(1e-5));
  BOOST_TEST(weft::reduce(policy, d) == static_cast<double>((n * n * n - n) / 3));  // NOLINT(bugprone-integer-division)
  BOOST_TEST(to_host(weft::top_k(policy, rows(d), 2, std::less{}).indices).back() == n - 2);
  BOOST_TEST(weft::max(policy, views::row(d, 1)) == static_cast<double>(n - 2));
  const auto totals =
      tabulate(1, n, [&](index, index i) { return 0.5 * static_cast<double>(i * (i + 1) + (n - i) * (n - i - 1)); });
  const matrix<double> ones(n, 2, 1);
  weft::vector<double> sums(n);
  weft::matmul_add(policy, d, views::col(ones, 0), sums);
  BOOST_TEST(same(to_host(sums), totals.values));
  BOOST_TEST(same(to_host(weft::max(policy, rows(views::product(d, ones)))), totals.values));
  BOOST_TEST(memory.peak < static_cast<std::size_t>(d.size()) * sizeof(double) / 6);
  BOOST_TEST(memory.held == 0);
}

#ifdef WEFT_BACKEND_CUDA
// Large enough that Hopper shortlists them.
BOOST_AUTO_TEST_CASE(many_neighbours_are_those_that_the_portable_kernel_finds) {
  random_source random(4);
  const auto points = [&](index count) {
    return random_table<float>(random, count, crawling() ? 9 : 48, 1000, 1009).on_device();
  };
  const auto d = views::pairwise(points(crawling() ? 33 : scaled(5000, 300)),
                                 points(crawling() ? 40 : scaled(9000, 500)), squared_l2{});
  constexpr auto portable = weft::custom.portable();
  for (const auto& lines : {rows(d), cols(d)}) {
    BOOST_TEST(same(to_host(weft::argmin(lines)), to_host(weft::argmin(portable, lines))));
    BOOST_TEST(same(to_host(weft::min(lines)), to_host(weft::min(portable, lines))));
    BOOST_TEST(same(to_host(weft::argmax(lines)), to_host(weft::argmax(portable, lines))));
    BOOST_TEST(same(to_host(weft::top_k(lines, 7, std::less{}).indices),
                    to_host(weft::top_k(portable, lines, 7, std::less{}).indices)));
    BOOST_TEST(same(to_host(weft::top_k(lines, 7).values), to_host(weft::top_k(portable, lines, 7).values)));
  }
  BOOST_TEST(weft::argmin(d) == weft::argmin(portable, d));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(neighbours_replay_from_a_graph_on_new_data, Policy, policies) {
  random_source random(3);
  for (const index k : {3, crawling() ? 9 : 20}) {
    const stream on;
    const auto y = random_table<float>(random, crawling() ? 40 : scaled(5000, 700), k, -9, 9);
    const auto points = y.on_device();
    matrix<float> queries(64, k);
    matrix<float> top(64, 2);
    matrix<index> where(64, 2);
    weft::vector<index> closest(1);
    weft::vector<float> sums(64);
    const graph calls(on, [&] {
      const auto d = views::pairwise(queries, points, squared_l2{});
      weft::top_k(Policy{}.on(on), rows(d), top, where, 2, std::less{});
      weft::argmin(Policy{}.on(on), d, closest);
      weft::reduce(Policy{}.on(on), rows(d), sums);
    });
    const auto x = random_table<float>(random, 64, k, -9, 9);
    weft::copy(weft::automatic.on(on), x.on_device(), queries);
    calls.replay();
    const auto stored = squared_distances<float>(x, y);
    BOOST_TEST(same(to_host(where), stable_positions(stored, 2, std::less{})));
    BOOST_TEST(same(to_host(closest), stable_positions(as_one_line(stored), 1, std::less{})));
    BOOST_TEST(same(to_host(sums), running(folds::total, stored, 0.0F, std::plus{})));
  }
}
#endif

BOOST_AUTO_TEST_CASE(the_digits_have_their_known_neighbours,
                     *boost::unit_test::precondition(has_data) *
                         boost::unit_test::precondition([](auto) { return !crawling(); })) {
  const auto digits = weft::load<float>(data_path("digits.npy"));
  const auto d = views::pairwise(views::submatrix(digits, 1000, 0, 797, 64), views::submatrix(digits, 0, 0, 1000, 64),
                                 squared_l2{});
  BOOST_TEST(weft::reduce(weft::argmin(rows(d))) == 390905);
  BOOST_TEST(weft::reduce(weft::min(rows(d))) == 314456);
}

}  // namespace

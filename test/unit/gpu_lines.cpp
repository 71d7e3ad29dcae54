// The row and column algorithms past 32-bit sizes, and in CUDA graphs.
#include <functional>

#include "gpu_card.hpp"
#include "gpu_support.hpp"
#include "lines.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::cols;
using weft::index;
using weft::rows;
using weft::to_host;
namespace views = weft::views;

BOOST_AUTO_TEST_SUITE(past_32_bits, *boost::unit_test::precondition(has_gibibytes<70>))

BOOST_AUTO_TEST_CASE_TEMPLATE(a_peak_is_found_wherever_it_is, Policy, policies) {
  for (const index peak : {(index{1} << 31) + 5, (index{1} << 32) + 5}) {
    weft::vector<float> v(peak + 4);
    weft::fill(weft::vector_view(v.data() + peak, 1), 1);
    BOOST_TEST(weft::argmax(Policy{}, v) == peak);
    // `library` sorts the whole line, which at this length takes more memory than a card has.
    if constexpr (Policy::choice != weft::detail::choice::library) {
      CHECK_ELEMENTS(weft::top_k(Policy{}, v, 3).indices, {peak, 0, 1});
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(each_row_of_a_huge_scan_starts_afresh, Policy, policies) {
  constexpr int n = 1 << 30;
  weft::matrix<int> m(5, n, 1);
  weft::inclusive_scan(Policy{}, rows(m), m);
  CHECK_ELEMENTS(views::col(m, n - 1), (5, n));
  CHECK_ELEMENTS(views::col(m, 0), (5, 1));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_huge_matrix_is_sorted_to_its_last_row, Policy, policies) {
  constexpr index n = (index{1} << 24) + 3;
  const auto falling =
      weft::to_device(tabulate(1, 256, [](index, index j) { return static_cast<int>(256 - j); }).values);
  weft::matrix<int> m = views::repeat_rows(falling, n);
  weft::sort(Policy{}, rows(m));
  const auto rising = tabulate(1, 256, [](index, index j) { return static_cast<int>(j + 1); }).values;
  BOOST_TEST(same(to_host(weft::min(Policy{}, cols(m))), rising));
  BOOST_TEST(same(to_host(weft::max(Policy{}, cols(m))), rising));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE_TEMPLATE(millions_of_short_rows_meet_no_grid_limit, Policy, policies) {
  random_source random(8);
  const auto t = random_table<int>(random, scaled(3000000, 3000, 300), 2, -9, 9);
  const auto m = t.on_device();
  const auto sums = running(folds::total, t, index{0}, std::plus{});
  weft::matrix<int> turned(2, t.rows);
  weft::copy(Policy{}, views::transpose(m), turned);
  BOOST_TEST(same(to_host(weft::reduce(Policy{}, rows(m))), sums));
  BOOST_TEST(same(to_host(weft::reduce(Policy{}, cols(turned))), sums));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(line_algorithms_replay_from_a_graph_on_new_data, Policy, policies) {
  random_source random(9);
  std::vector<line_shape> shapes{{600, 8}, {3, scaled(70000, 5000)}, {1, scaled(1 << 22, 20000)}};
  if (crawling()) shapes = {{3, 100}};  // kernel_lines.cpp gives racecheck the kernels for long lines.
  for (const line_shape shape : shapes) {
    const stream on;
    weft::matrix<float> m(shape.count, shape.length);
    weft::matrix<float> shares = m;
    weft::matrix<float> totals = m;
    weft::matrix<float> top(shape.count, 2);
    weft::matrix<index> where(shape.count, 2);
    weft::vector<index> least(shape.count);
    const graph calls(on, [&] {
      const auto policy = Policy{}.on(on);
      weft::argmin(policy, rows(m), least);
      weft::inclusive_scan(policy, rows(m), totals);
      weft::softmax(policy, rows(m), shares);
      weft::top_k(policy, rows(m), top, where, 2);
      weft::sort(policy, rows(m));
    });
    for (int round = 0; round < scaled(2, 2, 1); ++round) {
      const auto t = random_table<float>(random, shape.count, shape.length, -9, 9);
      const auto fresh = t.on_device();
      weft::copy(weft::automatic.on(on), fresh, m);
      calls.replay();
      BOOST_TEST(same(to_host(least), stable_positions(t, 1, std::less{})));
      BOOST_TEST(same(to_host(totals), running(folds::inclusive, t, 0.0F, std::plus{})));
      BOOST_TEST(near(to_host(shares), softmaxes(t), 3e-6));
      BOOST_TEST(same(to_host(where), stable_positions(t, 2, std::greater{})));
      BOOST_TEST(same(to_host(m), elements_at(t, stable_positions(t, t.cols, std::less{}))));
    }
  }
}

}  // namespace

#include <functional>
#include <limits>

#include "measured_resource.hpp"
#include "support.hpp"
#include "weft/algorithms/fill.hpp"
#include "weft/algorithms/transform.hpp"
#include "weft/views/gather.hpp"
#include "weft/views/operators.hpp"
#include "weft/views/repeat.hpp"
#include "weft/views/submatrix.hpp"
#include "weft/views/transpose.hpp"

namespace {

using support::policies;
using support::says;
namespace views = weft::views;

struct triple_plus_one {
  WEFT_HOST_DEVICE std::int64_t operator()(int x) const { return 3 * std::int64_t{x} + 1; }
};

struct three_bytes {
  std::uint8_t bytes[3];
  friend bool operator==(const three_bytes&, const three_bytes&) = default;
};

}  // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(any_strides_give_what_a_loop_gives, Policy, policies) {
  support::random_source random(1);
  for (int trial = 0; trial < support::scaled(200, 25); ++trial) {
    const weft::index rows = random.size(support::scaled(700, 60)) - trial % 2;
    const weft::index cols = random.size(trial % 5 == 0 ? 600000 / support::scaled(1, 100) / (rows + 1) : 70);
    const auto in = support::random_table<int>(random, rows, cols, -1000, 1000);
    const auto filled = [&](auto value) { return support::tabulate(rows, cols, [&](auto, auto) { return value; }); };
    support::scattered<int> from(random, in, 7777);
    support::scattered<int> same(random, filled(0), 7777);
    support::scattered<std::int64_t> wider(random, filled(std::int64_t{0}), 7777);
    BOOST_TEST_CONTEXT("trial " << trial << ": " << rows << "x" << cols) {
      weft::copy(Policy{}, from.view(), same.view());
      BOOST_TEST(same.holds(in));
      weft::transform(Policy{}, from.view(), wider.view(), triple_plus_one{});
      BOOST_TEST(
          wider.holds(support::tabulate(rows, cols, [&](auto i, auto j) { return 3 * std::int64_t{in(i, j)} + 1; })));
      weft::fill(Policy{}, same.view(), 5);
      BOOST_TEST(same.holds(filled(5)));
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_unaligned_float_view_copies_exactly, Policy, policies) {
  const auto all = support::tabulate(1, 1 + 33 * 9, [](auto, auto n) { return static_cast<float>(n) / 7; });
  const auto memory = all.on_device();
  weft::matrix<float> out(9, 32);
  weft::copy(Policy{}, weft::matrix_view<const float>(memory.data() + 1, 9, 32, 33, 1), out);
  BOOST_TEST(weft::to_host(out) ==
             support::tabulate(9, 32, [&](auto i, auto j) { return all(0, 1 + 33 * i + j); }).values);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(odd_sized_structs_copy_and_fill, Policy, policies) {
  const three_bytes a{{1, 2, 3}};
  const three_bytes b{{4, 5, 6}};
  weft::matrix<three_bytes> m(2, 2, a);
  weft::fill(Policy{}, views::col(m, 1), b);
  weft::copy(Policy{}, views::transpose(m), m);
  BOOST_CHECK(weft::to_host(m) == (std::vector{a, a, b, b}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(floats_saturate_in_integers, Policy, policies) {
  weft::vector<int> out(4);
  weft::copy(Policy{}, weft::vector<float>{3e9F, -3e9F, std::numeric_limits<float>::quiet_NaN(), -2.7F}, out);
  CHECK_ELEMENTS(out, {2147483647, -2147483647 - 1, 0, -2});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(transform_returns_its_result, Policy, policies) {
  const weft::matrix<std::int64_t> m = weft::transform(Policy{}, weft::matrix<int>{{1}, {2}}, triple_plus_one{});
  BOOST_TEST(m.rows() == 2);
  CHECK_ELEMENTS(m, {4, 7});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(overlapping_outputs_see_the_old_inputs, Policy, policies) {
  const weft::index n = support::scaled(1500, 40);
  const auto old = support::tabulate(n, n, [&](auto i, auto j) { return static_cast<int>(i * n + j); });
  const auto expect = [&](const weft::matrix<int>& m, auto f) {
    BOOST_TEST(weft::to_host(m) == support::tabulate(n, n, f).values);
  };

  auto m = old.on_device();
  weft::copy(Policy{}, views::transpose(m), m);
  expect(m, [&](auto i, auto j) { return old(j, i); });

  m = old.on_device();
  weft::copy(Policy{}, views::submatrix(m, 0, 0, n - 1, n), views::submatrix(m, 1, 0, n - 1, n));
  expect(m, [&](auto i, auto j) { return old(i == 0 ? 0 : i - 1, j); });

  m = old.on_device();
  weft::copy(Policy{}, m - views::repeat_rows(views::row(m, 0), n), m);
  expect(m, [&](auto i, auto j) { return old(i, j) - old(0, j); });

  m = old.on_device();
  const auto reversed = support::tabulate(1, n, [&](auto, auto j) { return n - 1 - j; }).values;
  weft::copy(Policy{}, views::gather(m, weft::to_device(reversed)), m);
  expect(m, [&](auto i, auto j) { return old(n - 1 - i, j); });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(only_real_overlap_takes_scratch, Policy, policies) {
  support::measured_resource resource;
  const auto policy = Policy{}.with(resource);
  weft::matrix<int> m{{1, 2}, {3, 4}};
  weft::transform(policy, m, m, std::negate{});
  BOOST_TEST(resource.requests == 0);

  resource.refuses = true;
  BOOST_CHECK_THROW(weft::copy(policy, views::transpose(m), m), std::bad_alloc);
  CHECK_ELEMENTS(m, {-1, -2, -3, -4});

  resource.refuses = false;
  weft::copy(policy, views::transpose(m), m);
  CHECK_ELEMENTS(m, {-1, -3, -2, -4});
  BOOST_TEST(resource.requests == 2);
  BOOST_TEST(resource.held == 0U);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(bad_outputs_are_refused_untouched, Policy, policies) {
  weft::matrix<int> out(3, 2, 9);
  const weft::matrix<int> in(2, 3);
  BOOST_CHECK_EXCEPTION(weft::copy(Policy{}, in, out), weft::shape_error,
                        says("copy: the input is 2x3 but the output is 3x2"));
  BOOST_CHECK_EXCEPTION(weft::copy(Policy{}, in, weft::matrix_view<int>(out.data(), 2, 3, 2, 1)), weft::value_error,
                        says("two of its elements at one address"));
  BOOST_CHECK_THROW(weft::fill(Policy{}, weft::vector_view<int>(out.data(), 2, 0), 1), weft::value_error);
  CHECK_ELEMENTS(out, {9, 9, 9, 9, 9, 9});
}

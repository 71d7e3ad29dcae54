// Floats in pieces: how they are cut, and their error beside that of a plain loop in float, which is SGEMM's.
#include <cmath>
#include <limits>

#include "tensor_loop.hpp"

namespace {

using support::scaled;
using support::tabulate;
using table = support::table<float>;
namespace tensor = support::tensor;

struct outcome {
  table values;
  tensor::cutting how;
};

outcome in_pieces(const table& a, const table& b, weft::index budget = tensor::most_scratch) {
  auto left = a.on_device();
  auto right = b.on_device();
  outcome result{tabulate(a.rows, b.cols, [](auto, auto) { return 7.0F; }), {}};
  auto out = result.values.on_device();
  result.how = support::multiply_in_pieces<float, float, float>(left, right, out, weft::plus_times{}, false, budget);
  result.values.values = weft::to_host(out);
  return result;
}

template <class Sum>
auto by_loop(const table& a, const table& b) {
  return support::loop_product(
      a, b, [](auto, auto) { return Sum{0}; }, [](Sum s, Sum x, Sum y) { return std::fma(x, y, s); });
}

struct error {
  double size = 0;  ///< Root mean square, and mean, over the root mean square of the exact values.
  double bias = 0;

  error(const table& got, const support::table<double>& exact) {
    double squares = 0;
    for (std::size_t n = 0; n < got.values.size(); ++n) {
      const double off = got.values[n] - exact.values[n];
      size += off * off;
      bias += off * exact.values[n];
      squares += exact.values[n] * exact.values[n];
    }
    size = std::sqrt(size / squares);
    bias /= squares;
  }
};

/// `left(i, p)` and `right(p, j)` must be cut in so many `pieces`, and be as accurate as the plain loop.
template <class Left, class Right>
void check_error(const char* name, weft::index k, int pieces, const Left& left, const Right& right,
                 weft::index budget = tensor::most_scratch) {
  const weft::index side = k > 1000 ? scaled(8, 4) : scaled(24, 8);
  const table a = tabulate(side, k, [&](auto i, auto p) { return static_cast<float>(left(i, p)); });
  const table b = tabulate(k, side, [&](auto p, auto j) { return static_cast<float>(right(p, j)); });
  const auto exact = by_loop<double>(a, b);
  const outcome ours = in_pieces(a, b, budget);
  BOOST_TEST(ours.how.float_pieces == pieces, name << " takes " << ours.how.float_pieces << " pieces");
  const double ratio = error(ours.values, exact).size / error(by_loop<float>(a, b), exact).size;
  BOOST_TEST(ratio <= 1.5, name << " has " << ratio << " times the error");
}

bool accepts(float a, float b) {
  const outcome result = in_pieces({1, 2, {1, a}}, {2, 1, {1, b}});
  BOOST_TEST(result.values.values[0] == (result.how.declined != 0 ? 7 : std::fma(a, b, 1.0F)));
  return result.how.declined == 0;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(floats_in_pieces, *boost::unit_test::precondition(support::can_run_pieces))

BOOST_AUTO_TEST_CASE(dense_values_take_two_halves) {
  support::random_source random(1);
  const auto signs = [&](auto, auto) { return random.real(-1, 1); };
  const auto positive = [&](auto, auto) { return random.real(0, 1); };
  check_error("mixed signs", 100, 2, signs, signs);
  check_error("one sign", 257, 2, positive, positive);
  check_error("half zeros", 256, 2, [&](auto, auto) { return std::max(0.0, random.real(-1, 1)); }, signs);
  check_error(
      "one tiny element", 128, 2, [&](auto i, auto p) { return i + p == 0 ? 1e-35 : random.real(-1, 1); }, signs);
  check_error(
      "lines of any scale", 128, 2, [&](auto i, auto) { return std::ldexp(random.real(-1, 1), i < 4 ? -70 : -10); },
      [&](auto, auto j) { return std::ldexp(random.real(-1, 1), j == 0 ? 0 : 70); });
  check_error("k in panels", 4500, 2, signs, signs, 0);
}

BOOST_AUTO_TEST_CASE(sparse_and_widely_scaled_values_take_three_pieces) {
  support::random_source random(2);
  const auto signs = [&](auto, auto) { return random.real(-1, 1); };
  const auto positive = [&](auto, auto) { return random.real(0, 1); };
  const auto wide = [&](auto, auto) { return std::exp2(random.real(-10, 10)); };
  check_error("diagonal", 64, 3, [&](auto i, auto p) { return i == p ? random.real(-1, 1) : 0; }, signs);
  check_error(
      "blocks", 192, 3, [&](auto, auto p) { return p / 64 == 1 ? std::exp2(random.real(-16, 0)) : 0; }, positive);
  check_error("wide", 65, 3, wide, wide);
  check_error(
      "down to subnormals", 256, 3, [&](auto, auto p) { return std::exp2(random.real(p % 8 == 0 ? -4 : -150, 0)); },
      signs);
  check_error(
      "a large column", 128, 3, [&](auto, auto p) { return random.real(-1, 1) * (p == 100 ? 1000 : 1); }, signs);
  check_error(
      "k in other units", 128, 3, [&](auto, auto p) { return std::ldexp(random.real(-1, 1), p % 2 == 0 ? 0 : -30); },
      [&](auto p, auto) { return std::ldexp(random.real(-1, 1), p % 2 == 0 ? 0 : 30); });
}

BOOST_AUTO_TEST_CASE(contrasts_of_level_data_keep_their_digits) {
  support::random_source random(8);
  const auto sign = [](auto p, auto) { return p % 2 == 0 ? 1.0F : -1.0F; };
  const table a = tabulate(6, 256, [&](auto, auto) { return static_cast<float>(10'000'000 + random.between(0, 99)); });
  const table b = tabulate(256, 3, sign);
  BOOST_TEST(in_pieces(a, b).values.values == by_loop<float>(a, b).values);
  const auto level = [&](auto, auto) { return random.real(1000, 1001); };
  check_error("level rows", 256, 3, level, [&](auto p, auto j) { return sign(p, j) * std::sqrt(p / 2 + j + 2); });
  check_error("level on both sides", 256, 2, level, level);
}

BOOST_AUTO_TEST_CASE(bands_near_the_identity_are_declined_or_as_accurate) {
  support::random_source random(7);
  const auto positive = [&](auto, auto) { return static_cast<float>(random.real(0, 1)); };
  const table b = tabulate(96, scaled(16, 4), positive);
  for (const auto& [below, above] : {std::pair{1, 0}, {1, 1}, {8, 8}, {99, 0}, {99, 99}}) {
    for (const float scale : {0.5F, 3e-2F, 1e-4F}) {
      const table a = tabulate(scaled(33, 8), 96, [&, below = below, above = above](auto i, auto p) {
        const auto off = p - i - 30;
        return off == 0 ? 1 + positive(i, p) : (off >= -below && off <= above ? scale * (1 + positive(i, p)) / 2 : 0);
      });
      const outcome ours = in_pieces(a, b);
      const auto exact = by_loop<double>(a, b);
      const bool is_hard = scale < 0.1 && above < 99;
      BOOST_TEST(((is_hard && ours.how.declined != 0) ||
                  error(ours.values, exact).size <= 1.5 * error(by_loop<float>(a, b), exact).size),
                 below << " below and " << above << " above, of " << scale);
    }
  }
}

BOOST_AUTO_TEST_CASE(dense_sums_of_one_sign_have_no_bias) {
  support::random_source random(3);
  const auto draw = [&](auto, auto) { return static_cast<float>(random.real(0, 1)); };
  const table a = tabulate(scaled(24, 12), 128, draw);
  const table b = tabulate(128, a.rows, draw);
  BOOST_TEST(std::abs(error(in_pieces(a, b).values, by_loop<double>(a, b)).bias) < 2e-8);
}

BOOST_AUTO_TEST_CASE(sums_of_two_whole_numbers_are_exact) {
  support::random_source random(4);
  const weft::index k = 80;
  const table a =
      tabulate(scaled(k - 1, 9), k, [](auto i, auto p) { return p == i ? 1.0F : (p == k - 1 - i / 2 ? -1.0F : 0.0F); });
  const table b = tabulate(k, 9, [&](auto, auto) { return static_cast<float>((1 << 24) - random.between(1, 40000)); });
  BOOST_TEST(in_pieces(a, b).values.values == by_loop<float>(a, b).values);
}

BOOST_AUTO_TEST_CASE(tiles_that_tasks_share_are_merged) {
  support::random_source random(9);
  const auto whole = [&](auto, auto) { return static_cast<float>(random.between(-9, 9)); };
  // The second has a whole round of tiles before the shared ones, and the last is in panels along k.
  const weft::index round = weft::index{support::tested_loop().clusters} * tensor::cluster_tile;
  for (const support::product_size size : {support::product_size{scaled(19, 3), scaled(21, 3), 1201},
                                           {round + 3, 1, 1040},
                                           {2, 259, 1537},
                                           {3, 2, 9000}}) {
    if (support::slow() && size.m * size.n > 500) continue;
    for (const int pieces : {2, 3}) {
      const table a =
          tabulate(size.m, size.k, [&](auto i, auto p) { return pieces == 2 || p % 16 == 0 ? whole(i, p) : 0; });
      const table b = tabulate(size.k, size.n, whole);
      const table before = tabulate(size.m, size.n, whole);
      const bool adds = random.between(0, 1) == 0;
      support::scattered<float> left(random, a, 1.0F);
      support::scattered<float> right(random, b, 1.0F);
      support::scattered<float> out(random, before, 1.0F);
      const auto took = support::multiply_in_pieces(left.view(), right.view(), out.view(), weft::plus_times{}, adds,
                                                    size.k > 4096 ? 0 : tensor::most_scratch);
      BOOST_TEST((took.shares > 0 && took.float_pieces == pieces), size << " in " << pieces << " pieces");
      BOOST_TEST(out.holds(support::loop_product(
                     a, b, [&](auto i, auto j) { return adds ? before(i, j) : 0; },
                     [](float s, float x, float y) { return s + x * y; })),
                 size << " in " << pieces << " pieces");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_declined_product_merges_nothing) {
  weft::matrix<float> a(1, 2048, std::numeric_limits<float>::infinity());
  weft::matrix<float> b(2048, 1, 1.0F);
  weft::matrix<float> c(1, 1, 7.0F);
  const auto took = support::multiply_in_pieces<float, float, float>(a, b, c, weft::plus_times{}, false);
  BOOST_TEST((took.shares > 0 && took.declined == 1));
  BOOST_TEST(weft::to_host(c)[0] == 7);
}

BOOST_AUTO_TEST_CASE(halves_into_floats_share_tiles_if_there_is_memory) {
  const weft::index k = 8200;
  const weft::index m = support::slow() ? 3 : 257;
  weft::matrix<__half> a(m, k, __half(2.0F));
  weft::matrix<__half> b(k, 8, __half(3.0F));
  weft::matrix<float> c(m, 8, 7.0F);
  const auto shares_within = [&](weft::index budget) {
    return support::multiply_in_pieces<__half, __half, float>(a, b, c, weft::plus_times{}, true, budget).shares;
  };
  BOOST_TEST(shares_within(tensor::most_scratch) > 0U);
  BOOST_TEST((shares_within(0) == 0) == (m > tensor::cluster_tile));
  BOOST_TEST(weft::to_host(c) == std::vector(static_cast<std::size_t>(c.size()), 7.0F + 12 * k));
}

BOOST_AUTO_TEST_CASE(the_identity_changes_no_bit) {
  support::random_source random(5);
  const table identity = tabulate(40, 40, [](auto i, auto j) { return i == j ? 1.0F : 0.0F; });
  for (const auto& [least, most] : {std::pair{-60, 60}, {-149, 0}, {-149, -130}, {60, 110}}) {
    const table a = tabulate(scaled(40, 12), 40, [&, least = least, most = most](auto i, auto p) {
      const double x = std::ldexp(random.real(-2, 2), static_cast<int>(random.between(least, most)));
      return (i + p) % 16 == 0 ? static_cast<float>(x) : 0;  // Neighbours would make short rows lopsided.
    });
    BOOST_TEST(in_pieces(a, identity).values.values == a.values, "from 2^" << least);
  }
}

BOOST_AUTO_TEST_CASE(floats_that_would_not_split_are_declined) {
  using limits = std::numeric_limits<float>;
  BOOST_TEST(accepts(0, -0.0F));
  BOOST_TEST(accepts(0x1p-50F, 0x1p50F));
  BOOST_TEST(accepts(0x1p100F, limits::denorm_min()));
  BOOST_TEST(in_pieces({1, 2, {0x1p30F, limits::denorm_min()}}, {2, 1, {1, 1}}).how.declined == 0U);
  BOOST_TEST(accepts(0x1p-60F, 0x1p-60F));
  BOOST_TEST(!accepts(limits::infinity(), 1));
  BOOST_TEST(!accepts(limits::max(), 0));
  BOOST_TEST(!accepts(0x1p63F, 0x1p63F));
  BOOST_TEST(in_pieces({1, 2, {0x1p110F, limits::denorm_min()}}, {2, 1, {1, 1}}).how.declined == 1U);
  BOOST_TEST(in_pieces({1, 1, {1}}, {1, 1, {-limits::quiet_NaN()}}).how.declined == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

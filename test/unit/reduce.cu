#include <thrust/functional.h>

#include <cmath>
#include <cuda/std/complex>
#include <functional>
#include <limits>

#include "support.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/views/generate.hpp"
#include "weft/views/operators.hpp"
#include "weft/views/transpose.hpp"

namespace {

using support::policies;
namespace views = weft::views;

struct keep_left {
  WEFT_HOST_DEVICE std::int64_t operator()(std::int64_t left, std::int64_t /*right*/) const { return left; }
};

struct tenth {
  WEFT_HOST_DEVICE float operator()(weft::index /*i*/, weft::index /*j*/) const { return 0.1F; }
};

template <class T, class Init, class Op>
using folded_t = decltype(weft::reduce(std::declval<weft::vector<T>>(), std::declval<Init>(), std::declval<Op>()));

static_assert(std::is_same_v<folded_t<float, int, std::plus<>>, float>);
static_assert(std::is_same_v<folded_t<float, double, std::plus<>>, double>);
static_assert(std::is_same_v<folded_t<float, int, std::plus<double>>, double>);
static_assert(std::is_same_v<folded_t<int, int, thrust::plus<int>>, std::int64_t>);
static_assert(std::is_same_v<folded_t<unsigned, int, std::plus<>>, std::int64_t>, "a negative init must survive");
static_assert(std::is_same_v<folded_t<int, int, weft::maximum>, int>);
static_assert(std::is_same_v<folded_t<int, unsigned, weft::minimum>, std::int64_t>);

}  // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(any_strides_give_what_a_loop_gives, Policy, policies) {
  support::random_source random(2);
  for (int trial = 0; trial < support::scaled(150, 20); ++trial) {
    const weft::index rows = random.size(support::scaled(900, 50));
    const weft::index cols = random.size(support::scaled(900, 90));
    const auto numbers = support::random_table<int>(random, rows, cols, -2000000000, 2000000000);
    const auto maps = support::tabulate(rows, cols, [&](auto, auto) { return support::random_affine(random); });
    const support::affine init = support::random_affine(random);
    std::int64_t sum = 0;
    for (const int x : numbers.values) sum += x;
    support::affine composed = init;
    for (const auto& f : maps.values) composed = support::then{}(composed, f);
    BOOST_TEST_CONTEXT("trial " << trial << ": " << rows << "x" << cols) {
      BOOST_TEST(weft::reduce(Policy{}, support::scattered(random, numbers, 1).view()) == sum);
      BOOST_CHECK(weft::reduce(Policy{}, support::scattered(random, maps, init).view(), init, support::then{}) ==
                  composed);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(nothing_gives_the_init, Policy, policies) {
  BOOST_TEST(weft::reduce(Policy{}, weft::matrix<float>(0, 3)) == 0);
  BOOST_TEST(weft::reduce(Policy{}, weft::vector<int>(), 7, weft::maximum{}) == 7);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_init_counts_once_and_first, Policy, policies) {
  BOOST_TEST(weft::reduce(Policy{}, weft::vector<int>(5000, 1), 100, std::plus{}) == 5100);
  BOOST_TEST(weft::reduce(Policy{}, views::iota(5000) + 1, -3, keep_left{}) == -3);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sums_do_not_narrow, Policy, policies) {
  BOOST_TEST(weft::reduce(Policy{}, weft::vector<std::uint8_t>(1000, 200)) == 200000U);
  BOOST_TEST(weft::reduce(Policy{}, weft::vector<__half>(5000, __half(1.0F))) == 5000.0F);
  BOOST_TEST(weft::reduce(Policy{}, weft::vector<float>{0.5F, 0.25F}, 0, std::plus{}) == 0.75F);
  BOOST_TEST(weft::reduce(Policy{}, weft::vector<int>(4, 1 << 30), 0, thrust::plus<int>{}) == std::int64_t{1} << 32);
  using complex = cuda::std::complex<float>;
  BOOST_CHECK(weft::reduce(Policy{}, weft::vector<complex>(3, complex(1, 2))) == complex(3, 6));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_long_float_sum_keeps_growing, Policy, policies) {
  const weft::index n =
      support::scaled(1 << 28, support::on_gpu || Policy::choice == weft::detail::choice::custom ? 1 << 15 : 1 << 21);
  const double exact = static_cast<double>(0.1F) * static_cast<double>(n);
  BOOST_TEST(std::abs(weft::reduce(Policy{}, views::generate(1, n, tenth{})) / exact - 1) < 3e-6);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(extremes_keep_nan_and_infinity, Policy, policies) {
  constexpr float inf = weft::infinity<float>;
  const weft::vector<float> with_nan{2, std::numeric_limits<float>::quiet_NaN(), 1};
  BOOST_TEST(std::isnan(weft::reduce(Policy{}, with_nan, inf, weft::minimum{})));
  BOOST_TEST(std::isnan(weft::reduce(Policy{}, with_nan, 0.0, thrust::maximum<double>{})));
  BOOST_TEST(weft::reduce(Policy{}, weft::vector<float>(2, inf), inf, weft::minimum{}) == inf);
}

BOOST_AUTO_TEST_CASE(runs_repeat_to_the_bit) {
  support::random_source random(3);
  const auto x =
      support::tabulate(1, support::scaled(100000, 5000), [&](auto, auto) { return random.real(-1, 1); }).on_device();
  const double by_default = weft::reduce(x);
  const double by_kernel = weft::reduce(weft::custom, x);
  for (int run = 0; run < support::scaled(50, 5); ++run) {
    BOOST_TEST(weft::reduce(x) == by_default);
    BOOST_TEST(weft::reduce(weft::custom, x) == by_kernel);
  }
}

// The named semirings, from a plain C++ file.
#include <algorithm>
#include <cmath>
#include <limits>

#include "products.hpp"

namespace {

using support::each_of;
using support::policies;
using support::scaled;
using wide = __int128;

template <class T>
constexpr T lowest =
    std::numeric_limits<T>::has_infinity ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::lowest();

// Seven trials go through each kind of shape once. The kernels differ between semirings only in their arithmetic, so a
// crawling run leaves most shapes to the tests of plus_times.
const weft::index trials = support::crawling() ? 2 : scaled(42, 14);
const weft::index few_trials = support::crawling() ? 1 : 7;

/// Small weights and `none`. In two trials of three, some weights are near a power of two up to the type's limit.
template <class T>
T weight(support::random_source& random, int trial, T none) {
  if (random.between(0, 3) == 0) return none;
  if constexpr (std::is_integral_v<T>) {
    if (trial % 3 != 0 && random.between(0, trial % 3 == 1 ? 1 : 200) == 0) {
      const auto size = static_cast<T>((std::numeric_limits<T>::max() >> random.between(0, 4)) - random.between(1, 2) +
                                       (none > 0 ? 1 : 0));
      return random.between(0, 1) == 0 ? size : -size;
    }
  }
  return static_cast<T>(random.between(-1000, 1000));
}

template <class T>
T path_length(T a, T b, T none) {
  if (a == none || b == none) return none;
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(std::clamp<wide>(wide{a} + b, lowest<T>, weft::infinity<T>));
  } else {
    return a + b;
  }
}

template <class Policy, class T>
void check_path_semirings() {
  support::random_source random(sizeof(T));
  constexpr T top = weft::infinity<T>;
  const auto old = [&] { return static_cast<T>(random.between(-2000, 2000)); };
  support::check_random_products<Policy>(
      random, trials, weft::min_plus{}, top, [&](int trial) { return weight(random, trial, top); }, old,
      [&](T s, T a, T b) { return std::min(s, path_length(a, b, top)); });
  support::check_random_products<Policy>(
      random, trials, weft::max_plus{}, lowest<T>, [&](int trial) { return weight(random, trial, lowest<T>); }, old,
      [](T s, T a, T b) { return std::max(s, path_length(a, b, lowest<T>)); });
  support::check_random_products<Policy>(
      random, trials / 2, weft::max_min{}, lowest<T>, [&](int trial) { return weight(random, trial, lowest<T>); }, old,
      [](T s, T a, T b) { return std::max(s, std::min(a, b)); });
}

template <class Policy, class T>
void check_or_and() {
  support::random_source random(7);
  support::check_random_products<Policy>(
      random, trials / 2, weft::or_and{}, T{0},
      [&](int) { return static_cast<T>(random.between(0, 15) == 0 ? random.between(1, 2) : 0); },
      [&] { return static_cast<T>(random.between(0, 1)); },
      [](T s, T a, T b) { return static_cast<T>(s != 0 || (a != 0 && b != 0)); });
}

template <class Policy, class T>
void check_modular(std::uint64_t m) {
  support::random_source random(m);
  const auto residue = [m](wide x) { return (x % m + m) % m; };
  support::check_random_products<Policy>(
      random, few_trials, weft::modular{m}, T{0}, [&](int) { return static_cast<T>(random.bits()); },
      [&] { return static_cast<T>(random.bits() % m); },
      [&](T s, T a, T b) { return static_cast<T>(residue(s + wide{a} * b)); });
}

}  // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(path_semirings_match_a_loop, Policy, policies) {
  check_path_semirings<Policy, std::int32_t>();
  check_path_semirings<Policy, double>();
  if (support::crawling()) return;
  check_path_semirings<Policy, std::int64_t>();
  check_path_semirings<Policy, float>();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(or_and_matches_a_loop, Policy, policies) {
  check_or_and<Policy, bool>();
  if (support::crawling()) return;
  check_or_and<Policy, int>();
  check_or_and<Policy, double>();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(modular_matches_a_loop, Policy, policies) {
  for (const auto m : each_of({1ULL, 7ULL, 2147483647ULL, 2147483648ULL})) check_modular<Policy, std::int32_t>(m);
  for (const auto m : each_of({4294967291ULL, (1ULL << 63) - 25})) check_modular<Policy, std::int64_t>(m);
}

BOOST_AUTO_TEST_CASE(a_modulus_must_be_positive_and_fit) {
  BOOST_CHECK_THROW(weft::modular{0}, weft::value_error);
  BOOST_CHECK_THROW(weft::modular{-5}, weft::value_error);
  const weft::matrix<int> a(2, 2);
  BOOST_CHECK_EXCEPTION((void)weft::matmul(a, a, weft::modular{4294967291}), weft::value_error,
                        support::says("do not fit"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(no_path_stays_no_path, Policy, policies) {
  constexpr int inf = weft::infinity<int>;
  const weft::matrix<int> lengths{{5, inf, -5}};
  CHECK_ELEMENTS(weft::matmul(Policy{}, weft::matrix<int>(2, 1, inf), lengths, weft::min_plus{}),
                 {inf, inf, inf, inf, inf, inf});
  CHECK_ELEMENTS(
      weft::matmul(Policy{}, weft::matrix<int>{{-inf}, {lowest<int>}}, weft::matrix<int>{{5, -5}}, weft::max_plus{}),
      {-inf, -inf, lowest<int>, lowest<int>});
  CHECK_ELEMENTS(weft::matmul(Policy{}, weft::matrix<int>(2, 0), weft::matrix<int>(0, 1), weft::min_plus{}),
                 {inf, inf});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(nan_is_never_lost, Policy, policies) {
  const weft::matrix<float> a{{1, std::numeric_limits<float>::quiet_NaN(), 2}, {1, 2, 3}};
  const weft::matrix<float> b(3, 2, 1);
  const auto check = [&](auto ring) {
    const auto c = weft::to_host(weft::matmul(Policy{}, a, b, ring));
    BOOST_TEST((std::isnan(c[0]) && std::isnan(c[1]) && !std::isnan(c[2])));
  };
  check(weft::min_plus{});
  check(weft::max_plus{});
  check(weft::max_min{});
  check(weft::log_plus{});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(log_plus_is_the_product_of_the_exponentials, Policy, policies) {
  support::random_source random(8);
  for (int trial = 0; trial < few_trials; ++trial) {
    const auto [m, n, k] = support::random_product_size(random, trial);
    // Around 400, so that the exponential of a sum overflows a double.
    const auto draw = [&](auto, auto) { return random.between(0, 3) == 0 ? lowest<double> : 400 + random.real(-9, 9); };
    const auto a = support::tabulate(m, k, draw);
    const auto b = support::tabulate(k, n, draw);
    const auto sums = support::loop_product(a, b, support::always(0.0),
                                            [](double s, double x, double y) { return s + std::exp(x + y - 800); });
    const auto c = weft::to_host(weft::matmul(Policy{}, a.on_device(), b.on_device(), weft::log_plus{}));
    const auto close = [](double got, double sum) {
      return sum == 0 ? got == lowest<double> : std::abs(got - 800 - std::log(sum)) < 1e-11;
    };
    BOOST_TEST(std::equal(c.begin(), c.end(), sums.values.begin(), close), "trial " << trial);
  }
}

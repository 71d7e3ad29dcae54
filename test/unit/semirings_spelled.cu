// A `semiring{...}` of minimum or maximum with plus or multiplies, on integers.
#include <thrust/functional.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>

#include "paths.hpp"
#include "weft/algorithms/min_max.hpp"
#include "weft/algorithms/product_views.hpp"

namespace support {
namespace {

using weft::semiring;
using wide = __int128;
constexpr int none = weft::infinity<int>;
constexpr int lowest = std::numeric_limits<int>::lowest();
constexpr auto wide_none = weft::infinity<std::int64_t>;
constexpr semiring shortest{weft::minimum{}, std::plus{}, none};
constexpr semiring longest{weft::maximum{}, std::plus{}, lowest, 0};

/// Checks random products whose operands are `zero`, small, or in every other trial near the limits of T.
template <class Policy, class T, class Ring, class Join>
void check_against_a_loop(Ring ring, Join join) {
  using limits = std::numeric_limits<T>;
  const T zero = ring.zero;
  const bool least = zero > 0;
  random_source random(sizeof(T));
  const auto small = [&] { return static_cast<T>(random.between(limits::is_signed ? -50 : 0, 50)); };
  const auto element = [&](int trial) {
    if (random.between(0, 3) == 0) return zero;
    return trial % 2 == 1 && random.between(0, 1) == 0 ? static_cast<T>(random.bits()) : small();
  };
  check_random_products<Policy>(random, crawling() ? 1 : 7, ring, zero, element, small, [&](T s, T a, T b) {
    if (least ? std::max(a, b) >= zero : std::min(a, b) <= zero) return s;
    const auto path = static_cast<T>(std::clamp<wide>(join(wide{a}, wide{b}), limits::lowest(), limits::max()));
    return least ? std::min(s, path) : std::max(s, path);
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_zero_absorbs_and_the_rest_saturates, Policy, policies) {
  check_against_a_loop<Policy, int>(shortest, std::plus{});
  check_against_a_loop<Policy, int>(longest, std::plus{});
  check_against_a_loop<Policy, int>(semiring{weft::minimum{}, std::plus{}, 1'000'000'000, 0}, std::plus{});
  check_against_a_loop<Policy, int>(semiring{weft::maximum{}, std::plus{}, -1'000'000'000, 0}, std::plus{});
  check_against_a_loop<Policy, std::int64_t>(semiring{weft::minimum{}, std::multiplies{}, wide_none},
                                             std::multiplies{});
}

BOOST_AUTO_TEST_CASE(every_spelling_and_type_is_known) {
  using policy = std::remove_const_t<decltype(weft::library)>;
  check_against_a_loop<policy, int>(semiring{thrust::minimum<int>{}, thrust::plus<int>{}, none}, std::plus{});
  check_against_a_loop<policy, int>(semiring{cuda::maximum{}, cuda::std::multiplies{}, lowest}, std::multiplies{});
  check_against_a_loop<policy, std::int16_t>(
      semiring{weft::minimum{}, std::plus<std::int16_t>{}, weft::infinity<std::int16_t>}, std::plus{});
  check_against_a_loop<policy, std::uint64_t>(semiring{weft::minimum{}, std::plus{}, weft::infinity<std::uint64_t>},
                                              std::plus{});

  const weft::matrix<std::uint8_t> bytes{{200, 255}, {3, 100}};
  const weft::matrix<std::uint8_t> same_type =
      weft::matmul(policy{}, bytes, bytes, semiring{weft::minimum{}, std::plus{}, weft::infinity<std::uint8_t>});
  CHECK_ELEMENTS(same_type, {255, 255, 103, 200});
  // Beside a finite zero, 255 is a length.
  CHECK_ELEMENTS(weft::matmul(policy{}, bytes, bytes, semiring{weft::minimum{}, std::plus{}, 1000}),
                 {258, 355, 103, 200});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(every_algorithm_takes_it_as_min_plus, Policy, policies) {
  const weft::matrix<int> a{{0, 5}, {none, 0}};
  CHECK_ELEMENTS(weft::matmul(Policy{}, a, a, shortest), {0, 5, none, 0});
  CHECK_ELEMENTS(weft::matrix_power(Policy{}, a, 3, shortest), {0, 5, none, 0});
  CHECK_ELEMENTS(weft::matrix_power(Policy{}, a, 0, shortest), {0, none, none, 0});
  CHECK_ELEMENTS(weft::closure(Policy{}, a, shortest), {0, 5, none, 0});
  CHECK_ELEMENTS(weft::min(Policy{}, weft::cols(weft::views::product(a, a, shortest))), {0, 0});
  const weft::matrix<int> b{{0, -5}, {lowest, 0}};
  CHECK_ELEMENTS(weft::closure(Policy{}, b, longest), {0, -5, lowest, 0});
}

BOOST_AUTO_TEST_CASE(an_infinite_zero_stays_infinite_in_another_type) {
  constexpr int far = 2'000'000'000;
  const weft::matrix<int> a{{far, none}, {none, -5}};
  weft::matrix<std::int64_t> wider(2, 2);
  weft::matmul(weft::library, a, a, wider, shortest);
  CHECK_ELEMENTS(wider, {4'000'000'000, wide_none, wide_none, -10});
  weft::matrix_power(weft::library, a, wider, 3, shortest);
  CHECK_ELEMENTS(wider, {6'000'000'000, wide_none, wide_none, -15});

  constexpr float inf = weft::infinity<float>;
  weft::matrix<float> real(2, 2);
  weft::matmul(weft::library, a, a, real, shortest);
  CHECK_ELEMENTS(real, {4e9F, inf, inf, -10});
  weft::matrix_power(weft::library, a, real, 2, semiring{weft::minimum{}, std::multiplies{}, none, 1});
  CHECK_ELEMENTS(real, {4e18F, inf, inf, 25});

  weft::matrix<std::int16_t> narrow(2, 2, weft::infinity<std::int16_t>);
  weft::matmul_add(weft::library, a, a, narrow, shortest);
  CHECK_ELEMENTS(narrow, {32767, 32767, 32767, -10});
}

BOOST_AUTO_TEST_CASE(a_finite_zero_is_kept_as_it_is) {
  constexpr int big = 1'000'000'000;
  constexpr semiring ring{weft::minimum{}, std::plus{}, big, 0};
  const weft::matrix<int> a{{big, -5}, {big, big}};
  weft::matrix<std::int64_t> wider(2, 2);
  weft::closure(weft::library, a, wider, ring);
  CHECK_ELEMENTS(wider, {0, -5, big, 0});
  CHECK_ELEMENTS(weft::matrix_power(weft::library, a, 0, ring), {0, big, big, 0});
  CHECK_ELEMENTS(weft::matrix_power(weft::library, a, 2, ring), {big, big, big, big});
}

BOOST_AUTO_TEST_CASE(a_zero_of_0_is_a_length) {
  const weft::matrix<int> a{{0, 5}, {-9, -9}};
  CHECK_ELEMENTS(weft::matmul(weft::library, a, a, semiring{weft::maximum{}, std::plus{}, 0, 0}), {0, 5, 0, 0});
  CHECK_ELEMENTS(weft::matmul(weft::library, a, a, semiring{weft::maximum{}, std::multiplies{}, 0}), {0, 0, 81, 81});
  const weft::matrix<unsigned> b{{0, 5}, {0, 0}};
  CHECK_ELEMENTS(weft::matrix_power(weft::library, b, 3, semiring{weft::maximum{}, std::plus{}, 0U, 0U}),
                 {5, 10, 5, 5});
}

struct own_plus {
  WEFT_HOST_DEVICE int operator()(int a, int b) const { return a + b; }
};

BOOST_AUTO_TEST_CASE(a_functor_of_the_user_stays_as_written) {
  CHECK_ELEMENTS(weft::matmul(weft::library, weft::matrix<int>{{none}}, weft::matrix<int>{{-5}},
                              semiring{weft::minimum{}, own_plus{}, none}),
                 {none - 5});
}

}  // namespace
}  // namespace support

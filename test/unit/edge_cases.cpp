// Small inputs that have broken similar libraries, and that no one algorithm's tests hold.
#include <functional>
#include <limits>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;

BOOST_AUTO_TEST_CASE_TEMPLATE(a_product_of_no_terms_is_the_semirings_zero, Policy, policies) {
  const auto check = [](auto ring, auto zero) {
    using T = decltype(zero);
    weft::matrix<T> c(2, 3, 7);
    weft::matmul_add(Policy{}, weft::matrix<T>(2, 0), weft::matrix<T>(0, 3), c, ring);
    CHECK_ELEMENTS(c, (6, 7));
    weft::matmul(Policy{}, weft::matrix<T>(2, 0), weft::matrix<T>(0, 3), c, ring);
    CHECK_ELEMENTS(c, (6, zero));
  };
  constexpr float inf = std::numeric_limits<float>::infinity();
  check(weft::min_plus{}, inf);
  check(weft::max_plus{}, -inf);
  check(weft::max_min{}, -inf);
  check(weft::log_plus{}, -inf);
  check(weft::or_and{}, 0);
  check(weft::modular{11}, 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_int8_product_may_be_seven_wide, Policy, policies) {
  const auto a = tabulate(7, 7, [](auto i, auto) { return static_cast<std::int8_t>(-128 + i); });
  const auto b = tabulate(7, 7, [](auto, auto j) { return static_cast<std::int8_t>(127 - j); });
  const auto expected = tabulate(7, 7, [&](auto i, auto j) { return 7 * a(i, 0) * b(0, j); });
  BOOST_TEST(weft::to_host(weft::matmul(Policy{}, a.on_device(), b.on_device())) == expected.values);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_stride_that_is_never_taken_may_be_huge, Policy, policies) {
  constexpr weft::index huge = weft::index{1} << 58;
  weft::vector<int> v{1, 2, 3};
  const weft::matrix_view<int> row(v.data(), 1, 3, huge, 1);
  const weft::matrix_view<int> col(v.data(), 3, 1, 1, -huge);
  CHECK_ELEMENTS(weft::reduce(Policy{}, weft::cols(row)), {1, 2, 3});
  CHECK_ELEMENTS(weft::inclusive_scan(Policy{}, weft::cols(col)), {1, 3, 6});
  CHECK_ELEMENTS(weft::matmul(Policy{}, col, row), {1, 2, 3, 2, 4, 6, 3, 6, 9});
  weft::sort(Policy{}, weft::rows(row), std::greater{});
  CHECK_ELEMENTS(v, {3, 2, 1});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_sum_repeats_to_the_bit, Policy, policies) {
  random_source random(1);
  const auto x = tabulate(1, scaled(100000, 5000), [&](auto, auto) { return random.real(-1, 1); }).on_device();
  const double first = weft::reduce(Policy{}, x);
  for (int run = 0; run < scaled(50, 2); ++run) BOOST_TEST(weft::reduce(Policy{}, x) == first);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_petabyte_of_scratch_is_refused_and_the_next_call_works, Policy, policies) {
  BOOST_CHECK_EXCEPTION(Policy{}.resource().allocate(std::size_t{1} << 50, nullptr), weft::device_error,
                        says("1125899906842624 bytes"));
  BOOST_TEST(weft::reduce(Policy{}, weft::vector<int>{1, 2}) == 3);
}

}  // namespace

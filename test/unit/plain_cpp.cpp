// Calls that are not compiled into the library, from a file that nvcc does not compile.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cuda/std/complex>
#include <functional>
#include <numeric>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;
namespace views = weft::views;

#define OFFSET 7
WEFT_FUNCTOR(position, (weft::index i, weft::index j) { return static_cast<int>(10 * i + j + OFFSET); });
WEFT_FUNCTOR(root, (float x) { return x < 0 ? NAN : sqrt(x); });
WEFT_FUNCTOR(blend, (auto a, auto b, auto c) { return a * b + c; });
WEFT_FUNCTOR(later, (auto /*a*/, auto b) { return b; });
WEFT_FUNCTOR(nearer_zero, (int a, int b) { return std::abs(a) < std::abs(b); });
WEFT_FUNCTOR(either, (unsigned a, unsigned b)->unsigned { return a | b; })

struct colour {
  float red, green, blue;
  friend bool operator==(const colour&, const colour&) = default;
};

BOOST_AUTO_TEST_CASE_TEMPLATE(views_and_operators, Policy, policies) {
  const weft::matrix<int> m = views::generate(2, 3, position{});
  const weft::vector<int> picks{1, 0};
  weft::matrix<double> out(2, 3);
  weft::copy(Policy{}, views::gather(m * 2 - m / 3, picks) + 0.5, out);
  CHECK_ELEMENTS(out, {29.5, 30.5, 32.5, 12.5, 14.5, 15.5});
  weft::copy(Policy{}, views::zip_transform(blend{}, m, m, views::outer(picks, views::iota(3), std::plus{})), out);
  CHECK_ELEMENTS(out, {50, 66, 84, 289, 325, 363});
  CHECK_ELEMENTS(weft::transform(Policy{}, views::flatten(views::transpose(m)), std::bit_not{}),
                 {-8, -18, -9, -19, -10, -20});
}

BOOST_AUTO_TEST_CASE(a_functor_has_the_maths_of_its_own_type) {
  const auto roots = weft::to_host(weft::vector<float>{9, -1} | views::transform(root{}));
  static_assert(std::is_same_v<decltype(roots), const std::vector<float>>);
  BOOST_TEST(roots[0] == 3);
  BOOST_TEST(std::isnan(roots[1]));
}

BOOST_AUTO_TEST_CASE(a_struct_of_any_size_is_moved_as_its_bytes) {
  weft::matrix<colour> picture(2, 2);
  weft::fill(views::row(picture, 1), colour{1, 2, 3});
  const std::vector<colour> turned{{}, {1, 2, 3}, {}, {1, 2, 3}};
  BOOST_TEST((weft::to_host(views::transpose(picture)) == turned));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(operators_on_lines_keep_their_order, Policy, policies) {
  random_source random(1);
  const auto x = random_table<std::int16_t>(random, 3, scaled(70'001, 701), -99, 99);
  const auto m = x.on_device();
  CHECK_ELEMENTS(weft::reduce(Policy{}, weft::rows(m), std::int16_t{}, later{}),
                 {x(0, x.cols - 1), x(1, x.cols - 1), x(2, x.cols - 1)});

  std::vector<int> expected(x.values.begin(), x.values.end());
  for (auto row = expected.begin(); row != expected.end(); row += x.cols)
    std::partial_sum(row, row + x.cols, row, std::bit_xor{});
  BOOST_TEST(weft::to_host(weft::inclusive_scan(Policy{}, weft::rows(m), std::bit_xor{})) == expected);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(comparators_sort_stably, Policy, policies) {
  random_source random(2);
  std::vector<int> expected = random_table<int>(random, 1, scaled(50'000, 500), -999, 999).values;
  auto v = weft::to_device(expected);
  std::stable_sort(expected.begin(), expected.end(), nearer_zero{});
  BOOST_TEST(weft::to_host(weft::top_k(Policy{}, v, 5, nearer_zero{}).values) ==
             std::vector(expected.begin(), expected.begin() + 5));
  weft::sort(Policy{}, v, nearer_zero{});
  BOOST_TEST(weft::to_host(v) == expected);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_rarer_element_types, Policy, policies) {
  const weft::matrix<__half> h(weft::matrix<float>{{1, 3}, {8, 8}});
  CHECK_ELEMENTS(weft::variance(Policy{}, weft::rows(h)), {1, 0});
  CHECK_ELEMENTS(weft::vector<float>(weft::softmax(Policy{}, views::row(h, 1))), {0.5F, 0.5F});
  CHECK_ELEMENTS(weft::argsort(Policy{}, weft::vector<std::int8_t>{3, -4, 0}), {1, 2, 0});

  using complex = cuda::std::complex<float>;
  const weft::matrix<complex> z{{{0, 1}, {2, 0}}};
  BOOST_TEST((weft::reduce(Policy{}, z * z) == complex{3, 0}));
  BOOST_TEST((weft::to_host(weft::matmul(Policy{}, z, views::transpose(z))).at(0) == complex{3, 0}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(products_of_views_and_over_functors, Policy, policies) {
  random_source random(3);
  const index n = scaled(300, 33);
  const auto a = random_table<unsigned>(random, n, n, 0, 1);
  const auto shifted = tabulate(n, n, [&](index i, index j) { return a(i, j) << (i + j) % 32; });
  const auto product = [&](const table<unsigned>& x, auto step) {
    return tabulate(n, n, [&](index i, index j) {
      unsigned sum = 0;
      for (index k = 0; k < n; ++k) sum = step(sum, x(i, k), x(k, j));
      return sum;
    });
  };
  const auto m = shifted.on_device();
  BOOST_TEST(weft::to_host(weft::matmul(Policy{}, m, m, weft::semiring{either{}, std::bit_and{}, 0U})) ==
             product(shifted, [](unsigned s, unsigned x, unsigned y) { return s | (x & y); }).values);
  BOOST_TEST(weft::to_host(weft::matmul(Policy{}, m + 1U, m)) ==
             product(shifted, [](unsigned s, unsigned x, unsigned y) { return s + (x + 1) * y; }).values);
}

BOOST_AUTO_TEST_CASE(a_fused_product_of_int_is_summed_in_64_bits) {
  const weft::matrix<int> a(40, 3, -100'000);
  BOOST_TEST(weft::max(views::product(a, views::transpose(a)) * 2) == 60'000'000'000);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_functor_on_a_product_view, Policy, policies) {
  const auto along = tabulate(40, 1, [](index i, index) { return static_cast<float>(i); }).on_device();
  const auto distances = views::pairwise(along, along, weft::squared_l2{}) | views::transform(root{});
  BOOST_TEST(weft::reduce(Policy{}, distances) == 21320);  // (n^3 - n) / 3
}

}  // namespace

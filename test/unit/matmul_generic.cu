// Products that are compiled in the user's file: their own types and semirings, mixed types, and lazy operands.
#include <cuda/std/complex>
#include <functional>

#include "products.hpp"
#include "weft/views/generate.hpp"
#include "weft/views/operators.hpp"
#include "weft/views/transpose.hpp"

namespace {

using support::affine;
using support::policies;
using support::scaled;
namespace views = weft::views;

/// Neither commutes nor treats any value as absorbing.
struct mingle {
  WEFT_HOST_DEVICE affine operator()(affine f, affine g) const {
    return {f.scale * 2 + g.scale, f.shift * 3 + g.shift + 1};
  }
};

/// A 3 x 3 matrix of bytes widened to words: large, and with a product that does not commute.
struct block3 {
  std::uint32_t at[3][3];

  friend bool operator==(const block3&, const block3&) = default;
  WEFT_HOST_DEVICE friend block3 operator+(block3 x, const block3& y) {
    for (int e = 0; e < 9; ++e) x.at[e / 3][e % 3] += y.at[e / 3][e % 3];
    return x;
  }
  WEFT_HOST_DEVICE friend block3 operator*(const block3& x, const block3& y) {
    block3 z{};
    for (int e = 0; e < 27; ++e) z.at[e / 9][e % 3] += x.at[e / 9][e / 3 % 3] * y.at[e / 3 % 3][e % 3];
    return z;
  }
};

struct pattern {
  WEFT_HOST_DEVICE int operator()(weft::index i, weft::index j) const { return static_cast<int>((i * 7 + j * 3) % 11); }
};

#ifdef __NVCC__
void multiply_by_device_lambda(const weft::matrix<float>& a, weft::matrix<double>& c) {
  const auto times = [] __device__(float x, float y) -> float { return x * y; };
  weft::matmul(weft::library, a, a, c, weft::semiring{std::plus{}, times, 0.0F});
}
#endif

}  // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(a_users_semiring_is_folded_in_order_with_no_padding, Policy, policies) {
  support::random_source random(9);
  const affine identity(1, 0);
  const auto draw = [&](int /*trial*/ = 0) { return support::random_affine(random); };
  support::check_random_products<Policy>(
      random, scaled(70, 21), weft::semiring{support::then{}, mingle{}, identity}, identity, draw, draw,
      [](affine s, affine a, affine b) { return support::then{}(s, mingle{}(a, b)); });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_struct_with_operators_multiplies, Policy, policies) {
  support::random_source random(10);
  const auto draw = [&](int /*trial*/ = 0) {
    block3 x{};
    for (int e = 0; e < 9; ++e) x.at[e / 3][e % 3] = static_cast<std::uint8_t>(random.bits());
    return x;
  };
  support::check_random_products<Policy>(random, 4, weft::plus_times{}, block3{}, draw, draw,
                                         [](const block3& s, const block3& a, const block3& b) { return s + a * b; });
}

#ifdef WEFT_BACKEND_CPU  // The host's loops skip zeros. No kernel does, and each would take seconds to compile.
BOOST_AUTO_TEST_CASE(structs_can_multiply_to_an_integer) {
  struct arrow {
    int x;
    int y;
    int operator*(arrow other) const { return x * other.x + y * other.y; }
  };
  CHECK_ELEMENTS(weft::matmul(weft::matrix<arrow>(1, 3, arrow{0, 2}), weft::matrix<arrow>(3, 1, arrow{5, 7})), {42});
}
#endif

BOOST_AUTO_TEST_CASE_TEMPLATE(complex_numbers_multiply, Policy, policies) {
  using complex = cuda::std::complex<double>;
  support::random_source random(11);
  const auto part = [&] { return static_cast<double>(random.between(-9, 9)); };
  const auto draw = [&](int /*trial*/ = 0) { return complex{part(), part()}; };
  support::check_random_products<Policy>(random, 7, weft::plus_times{}, complex{}, draw, draw,
                                         [](complex s, complex a, complex b) { return s + a * b; });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(lazy_operands_fuse, Policy, policies) {
  support::random_source random(12);
  for (int trial = 0; trial < 7; ++trial) {
    const auto [m, n, k] = support::random_product_size(random, trial);
    const auto stored = support::random_table<int>(random, n, k, -9, 9);
    const auto c =
        weft::matmul(Policy{}, views::generate(m, k, pattern{}), views::transpose(stored.on_device() * 0.5F));
    const auto b = support::tabulate(k, n, [&](auto p, auto j) { return static_cast<float>(stored(j, p)) / 2; });
    const auto expected = support::loop_product(support::tabulate(m, k, pattern{}), b, support::always(0.0F),
                                                [](float s, int x, float y) { return s + static_cast<float>(x) * y; });
    BOOST_TEST(weft::to_host(c) == expected.values);
  }
}

BOOST_AUTO_TEST_CASE(named_functors_make_a_semiring) {
  const weft::matrix<float> a{{0, 3}, {weft::infinity<float>, 1}};
  const weft::semiring ring{weft::minimum{}, std::plus{}, weft::infinity<float>};
  CHECK_ELEMENTS(weft::matmul(a, a, ring), {0, 3, weft::infinity<float>, 2});
}

BOOST_AUTO_TEST_CASE(an_output_widens_the_sum_and_never_narrows_it) {
  const auto policy = weft::library;  // Every path takes its types from the same rules, and this one compiles quickest.
  weft::matrix<int> truncated_once(1, 1);
  weft::matmul(policy, weft::matrix<float>(1, 4, 0.5F), weft::matrix<float>(4, 1, 1.5F), truncated_once);
  CHECK_ELEMENTS(truncated_once, {3});

  const weft::matrix<int> large(1, 1, 100000);
  weft::matrix<std::int64_t> wide(1, 1);
  weft::matmul(policy, large, large, wide, weft::semiring{std::plus<int>{}, std::multiplies<int>{}, 0});
  CHECK_ELEMENTS(wide, {10000000000});
  weft::matrix<float> real(1, 1);
  weft::matmul(policy, large, large, real);
  CHECK_ELEMENTS(real, {1e10F});
#ifdef __NVCC__
  weft::matrix<double> by_lambda(1, 1);
  multiply_by_device_lambda(weft::matrix<float>(1, 1, 3), by_lambda);
  CHECK_ELEMENTS(by_lambda, {9.0});
#endif
}

BOOST_AUTO_TEST_CASE(no_path_survives_a_change_of_type) {
  const auto policy = weft::library;
  const weft::matrix<int> a{{weft::infinity<int>}, {2000000000}};
  weft::matrix<std::int64_t> wide(2, 1);
  weft::matmul(policy, a, weft::matrix<int>(1, 1, 2000000000), wide, weft::min_plus{});
  CHECK_ELEMENTS(wide, {weft::infinity<std::int64_t>, 4000000000});
  weft::matrix<std::int16_t> narrow(2, 1);
  weft::matmul(policy, wide, weft::matrix<float>(1, 1, -4e9F), narrow, weft::min_plus{});
  CHECK_ELEMENTS(narrow, {weft::infinity<std::int16_t>, 0});
  const weft::matrix<std::uint8_t> bytes{{200, 255}};
  CHECK_ELEMENTS(weft::matmul(policy, weft::matrix<std::uint8_t>{{100}, {3}}, bytes, weft::min_plus{}),
                 {255, 255, 203, 255});
}

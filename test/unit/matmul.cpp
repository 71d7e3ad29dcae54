// The ordinary product. This is a plain C++ file, so it also shows that these calls need no nvcc.
#include <cmath>
#include <limits>

#include "data.hpp"
#include "products.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/containers/files.hpp"
#include "weft/views/submatrix.hpp"
#include "weft/views/transpose.hpp"

namespace {

using support::policies;
using support::says;
using support::scaled;
namespace views = weft::views;

/// Random bits, multiplied and summed modulo the width of Out.
template <class Policy, class T, class Out>
void check_wrapping() {
  support::random_source random(sizeof(T) + sizeof(Out));
  support::check_random_products<Policy>(
      random, scaled(42, 14), weft::plus_times{}, Out{0}, [&](int) { return static_cast<T>(random.bits()); },
      [&] { return static_cast<Out>(random.bits()); },
      [](Out s, T a, T b) {
        return static_cast<Out>(static_cast<std::uint64_t>(s) +
                                static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
      });
}

/// Whole numbers so small that every order of summing gives the same bits.
template <class Policy, class T, class Out>
void check_exact_reals() {
  support::random_source random(sizeof(T) + sizeof(Out));
  const auto small = [&] { return static_cast<float>(random.between(-4, 4)); };
  support::check_random_products<Policy>(
      random, scaled(42, 7), weft::plus_times{}, Out{0}, [&](int) { return T(small()); }, small,
      [](Out s, T a, T b) { return s + static_cast<float>(a) * static_cast<float>(b); });
}

}  // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(integer_products_wrap, Policy, policies) {
  check_wrapping<Policy, std::int32_t, std::int32_t>();
  check_wrapping<Policy, std::int64_t, std::int64_t>();
  check_wrapping<Policy, std::int32_t, std::int64_t>();
  check_wrapping<Policy, std::int8_t, std::int32_t>();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(real_products_match_a_loop, Policy, policies) {
  check_exact_reals<Policy, float, float>();
  check_exact_reals<Policy, double, double>();
  check_exact_reals<Policy, float, double>();
  check_exact_reals<Policy, __half, float>();
  check_exact_reals<Policy, __nv_bfloat16, float>();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(results_have_the_type_of_a_times_b, Policy, policies) {
  const weft::matrix<int> from_int8 =
      weft::matmul(Policy{}, weft::matrix<std::int8_t>(2, 7, 100), weft::matrix<std::int8_t>(7, 1, 100));
  CHECK_ELEMENTS(from_int8, {70000, 70000});
  CHECK_ELEMENTS(weft::matmul(Policy{}, weft::matrix<bool>(1, 3, true), weft::matrix<bool>(3, 1, true)), {3});
  const __half one(1.0F);
  for (const __half x :
       weft::to_host(weft::matmul(Policy{}, weft::matrix<__half>(3, 5, one), weft::matrix<__half>(5, 3, one)))) {
    BOOST_TEST(static_cast<float>(x) == 5);
  }
  // A sum held in half would stop at 2048.
  const auto long_sum = weft::matmul(Policy{}, weft::matrix<__half>(2, 4096, one), weft::matrix<__half>(4096, 2, one));
  BOOST_TEST(static_cast<float>(weft::to_host(long_sum).back()) == 4096);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(b_may_be_a_vector, Policy, policies) {
  const weft::matrix<double> a{{1, 2}, {3, 4}, {5, 6}};
  const weft::vector<double> y = weft::matmul(Policy{}, a, weft::vector<double>{1, 10});
  CHECK_ELEMENTS(y, {21, 43, 65});
  weft::matrix<double> out(2, 2, 1);
  weft::matmul_add(Policy{}, views::transpose(a), y, views::col(out, 1));
  CHECK_ELEMENTS(out, {1, 476, 1, 605});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(empty_products_give_zeros_or_nothing, Policy, policies) {
  const weft::matrix<float> a(2, 0);
  const weft::matrix<float> b(0, 3);
  weft::matrix<float> sevens(2, 3, 7);
  weft::matmul_add(Policy{}, a, b, sevens);
  CHECK_ELEMENTS(sevens, {7, 7, 7, 7, 7, 7});
  weft::matmul(Policy{}, a, b, sevens);
  CHECK_ELEMENTS(sevens, {0, 0, 0, 0, 0, 0});
  CHECK_ELEMENTS(weft::matmul(Policy{}, a, weft::vector<float>()), {0, 0});
  BOOST_TEST(weft::matmul(Policy{}, b, weft::matrix<float>(3, 4)).cols() == 4);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_output_may_be_an_input, Policy, policies) {
  weft::matrix<int> a{{1, 2}, {3, 4}};
  weft::matmul(Policy{}, a, a, a);
  CHECK_ELEMENTS(a, {7, 10, 15, 22});
  weft::matmul_add(Policy{}, a, a, a);
  CHECK_ELEMENTS(a, {206, 300, 450, 656});

  support::random_source random(4);
  const weft::index n = scaled(1000, 70);
  auto large = support::random_table<float>(random, n, n, -9, 9).on_device();
  const auto apart = weft::matmul(Policy{}, large, large);
  weft::matmul(Policy{}, large, large, large);
  BOOST_TEST(weft::to_host(large) == weft::to_host(apart));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_old_output_is_never_read, Policy, policies) {
  const weft::index n = scaled(1031, 37);
  weft::matrix<float> c(n, n + 1, std::numeric_limits<float>::quiet_NaN());
  weft::matmul(Policy{}, weft::matrix<float>(n, 19, 1), weft::matrix<float>(19, n + 1, 1), c);
  BOOST_TEST(weft::to_host(c) == std::vector<float>(static_cast<std::size_t>(c.size()), 19));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_identity_changes_no_bit, Policy, policies) {
  support::random_source random(5);
  for (const weft::index n : {weft::index{64}, scaled(1536, 33)}) {
    const auto identity = support::tabulate(n, n, [](auto i, auto j) { return i == j ? 1.0F : 0.0F; }).on_device();
    const auto a =
        support::tabulate(n, n, [&](auto, auto) { return n == 64 ? 2049.0F : static_cast<float>(random.real(-1, 1)); });
    BOOST_TEST(weft::to_host(weft::matmul(Policy{}, a.on_device(), identity)) == a.values);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_long_float_product_stays_accurate, Policy, policies) {
  support::random_source random(6);
  const weft::index k = scaled(1 << 18, 1 << 13);
  const auto draw = [&](auto, auto) { return static_cast<float>(random.real(0, 1)); };
  const auto a = support::tabulate(4, k, draw);
  const auto b = support::tabulate(k, 4, draw);
  const auto exact =
      support::loop_product(a, b, support::always(0.0), [](double s, double x, double y) { return s + x * y; });
  const auto c = weft::to_host(weft::matmul(Policy{}, a.on_device(), b.on_device()));
  for (std::size_t e = 0; e < c.size(); ++e) BOOST_TEST(std::abs(c[e] / exact.values[e] - 1) < 2e-6);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_infinity_survives_a_long_float_sum, Policy, policies) {
  const weft::index n = scaled(600, 70);
  const auto a = support::tabulate(n, 600, [](auto, auto p) { return p == 3 ? weft::infinity<float> : 1.0F; });
  const auto c = weft::matmul(Policy{}, a.on_device(), weft::matrix<float>(600, n, 1));
  BOOST_TEST(weft::to_host(c) == std::vector(static_cast<std::size_t>(n * n), weft::infinity<float>));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(wrong_shapes_are_refused_untouched, Policy, policies) {
  weft::matrix<int> c(3, 3, 9);
  const weft::matrix<int> a(3, 4);
  BOOST_CHECK_EXCEPTION(weft::matmul(Policy{}, a, weft::matrix<int>(5, 2), c), weft::shape_error,
                        says("matmul: a is 3x4 but b is 5x2; a's columns must equal b's rows"));
  BOOST_CHECK_EXCEPTION(weft::matmul_add(Policy{}, a, weft::matrix<int>(4, 2), c), weft::shape_error,
                        says("matmul_add: the product is 3x2 but c is 3x3"));
  BOOST_CHECK_EXCEPTION((void)weft::matmul(Policy{}, a, weft::vector<int>(3)), weft::shape_error, says("b is 3 long"));
  BOOST_TEST(weft::reduce(c) == 81);
}

BOOST_AUTO_TEST_CASE(real_inputs_give_their_known_sums, *boost::unit_test::precondition(support::has_data)) {
  const auto squared_sum = [](const char* name) {
    const auto a = weft::load<std::int64_t>(support::data_path(name));
    return weft::reduce(weft::matmul(a, a));
  };
  BOOST_TEST(squared_sum("karate.mtx") == 1212);
  BOOST_TEST(squared_sum("jagmesh7.mtx") == 49582);
  if (support::on_gpu && support::slow()) return;  // The rest would take minutes under compute-sanitizer.
  BOOST_TEST(squared_sum("flights.mtx") == 15186324115243);

  const auto digits = weft::load<int>(support::data_path("digits.npy"));
  const auto gram = weft::matmul(digits, views::transpose(digits));
  BOOST_TEST(weft::reduce(gram) == 8532074612);
  BOOST_TEST(weft::reduce(weft::vector_view<const int>(gram.data(), gram.rows(), gram.rows() + 1)) == 6907012);
}

// A product view has one value, however it is read. From plain C++, under every policy.
#include <functional>

#include "data.hpp"
#include "pairwise.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using std::int64_t;
using weft::cols;
using weft::index;
using weft::matrix;
using weft::rows;
using weft::to_host;
using weft::vector;
namespace views = weft::views;

template <class A, class B = A, class Ring = weft::plus_times>
using viewed_t = weft::value_t<decltype(views::product(matrix<A>(), matrix<B>(), std::declval<Ring>()))>;

static_assert(std::is_same_v<viewed_t<int>, int64_t>);
static_assert(std::is_same_v<viewed_t<std::uint8_t>, int64_t>);
static_assert(std::is_same_v<viewed_t<unsigned>, std::uint64_t>);
static_assert(std::is_same_v<viewed_t<unsigned, int>, int64_t>);
static_assert(std::is_same_v<viewed_t<__nv_bfloat16>, float>);
static_assert(std::is_same_v<viewed_t<__half, __half, weft::max_plus>, float>);
static_assert(std::is_same_v<viewed_t<int, int, weft::min_plus>, int>);
static_assert(std::is_same_v<viewed_t<int, int, weft::semiring<std::plus<>, std::multiplies<>, int>>, int64_t>);

/// Checks that the 2 x 2 view `p` and each of its parts, copied into T, hold these elements.
template <class T, class Policy, class View>
void check_every_part(const View& p, T a, T b, T c, T d) {
  const auto holds = [](const auto& part, const std::vector<T>& expected) {
    auto out = weft::detail::make_result<T, std::remove_cvref_t<decltype(part)>::rank>(part.shape());
    weft::copy(Policy{}, part, out);
    return same(to_host(out), expected);
  };
  BOOST_TEST(holds(p, {a, b, c, d}));
  BOOST_TEST(holds(views::transpose(p), {a, c, b, d}));
  BOOST_TEST(holds(views::row(p, 1), {c, d}));
  BOOST_TEST(holds(views::col(p, 0), {a, c}));
  BOOST_TEST(holds(views::submatrix(p, 0, 1, 2, 1), {b, d}));
  BOOST_TEST(holds(views::diagonal(p), {a, d}));
  BOOST_TEST(holds(views::flatten(p), {a, b, c, d}));
  BOOST_TEST(holds(views::repeat_cols(views::row(p, 0), 2), {a, a, b, b}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_integer_product_has_64_bits_wherever_it_is_read, Policy, policies) {
  const matrix<int> a{{100000, 0}, {-1, 40000}};
  const auto p = views::product(a, a);
  check_every_part<int64_t, Policy>(p, 10000000000, 0, -140000, 1600000000);
  check_every_part<double, Policy>(p, 1e10, 0, -140000, 1.6e9);
  check_every_part<int, Policy>(p, 1410065408, 0, -140000, 1600000000);
  BOOST_TEST(weft::argmax(Policy{}, p) == 0);
  BOOST_TEST(weft::reduce(Policy{}, views::diagonal(p)) == 11600000000);
  CHECK_ELEMENTS(weft::top_k(Policy{}, cols(p), 1).values, {10000000000, 1600000000});
  CHECK_ELEMENTS(weft::argsort(Policy{}, views::flatten(p)), {2, 1, 3, 0});
  CHECK_ELEMENTS(weft::inclusive_scan(Policy{}, rows(p)), {10000000000, 10000000000, -140000, 1599860000});
  CHECK_ELEMENTS(weft::matmul(Policy{}, p, vector<int>{1, 0}), {10000000000, -140000});
  CHECK_ELEMENTS(-p, {-10000000000, 0, 140000, -1600000000});
  CHECK_ELEMENTS(matrix<int>(-p), {-1410065408, 0, 140000, -1600000000});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_product_of_products_may_be_added_to_a_narrower_output, Policy, policies) {
  const matrix<int> a{{1, 2}, {3, 4}};
  matrix<int> c(2, 2, 1);
  weft::matmul_add(Policy{}, views::product(a, a), a, c);
  CHECK_ELEMENTS(c, {38, 55, 82, 119});
  constexpr int none = weft::infinity<int>;
  c = matrix<int>{{5, none}, {none, none}};
  weft::matmul_add(Policy{}, views::product(a, a), matrix<int>{{0, none}, {0, none}}, c, weft::min_plus{});
  CHECK_ELEMENTS(c, {5, none, 15, none});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_product_of_bytes_outgrows_32_bits, Policy, policies) {
  for (const index k : {index{100}, index{1} << (crawling() ? 10 : 17)}) {
    const matrix<std::int8_t> a(1, k, -128);
    BOOST_TEST(weft::max(Policy{}, views::diagonal(views::product(a, views::transpose(a)))) == k << 14);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(half_products_are_ranked_as_the_floats_that_were_summed, Policy, policies) {
  const matrix<__half> q{{1.0F, 1.0F}};
  const matrix<__half> e{{2048.0F, 0.0F}, {2048.0F, 1.0F}};
  const auto scores = views::pairwise(q, e, weft::plus_times{});
  CHECK_ELEMENTS(weft::argmax(Policy{}, rows(scores)), {1});
  CHECK_ELEMENTS(weft::top_k(Policy{}, rows(scores), 2).values, {2049, 2048});
  BOOST_TEST(weft::reduce(Policy{}, scores) == 4097);
  CHECK_ELEMENTS(weft::matmul(Policy{}, scores, e), {2048 * 4097, 2049});
  vector<__half> rounded(2);
  weft::copy(Policy{}, views::row(scores, 0), rounded);
  CHECK_ELEMENTS(vector<float>(rounded), {2048, 2048});
  CHECK_ELEMENTS(matrix<float>(views::pairwise<__half>(q, e, weft::plus_times{})), {2048, 2048});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_wider_output_gets_the_same_floats, Policy, policies) {
  const matrix<float> a{{4097, 0}, {0, 1}};
  check_every_part<double, Policy>(views::product(a, a), 16785408, 0, 0, 1);
  check_every_part<double, Policy>(views::product<double>(a, a), 16785409, 0, 0, 1);
  BOOST_TEST(weft::max(Policy{}, views::product<double>(a, a)) == 16785409);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_named_type_is_the_type_of_the_sums, Policy, policies) {
  const matrix<int> a{{100000, 0}, {0, 40000}};
  check_every_part<int64_t, Policy>(views::product<int>(a, a), 1410065408, 0, 0, 1600000000);
  BOOST_TEST(weft::argmax(Policy{}, views::product<int>(a, a)) == 3);
  const matrix<int64_t> vast{{int64_t{1} << 40, 0}, {0, 3}};
  check_every_part<double, Policy>(views::product<double>(vast, vast), 0x1p80, 0, 0, 9);
  BOOST_TEST(weft::max(Policy{}, views::product<double>(vast, vast)) == 0x1p80);
  constexpr int64_t now = 1'700'000'000'000'000'000;  // No double tells it from its neighbours.
  const matrix<int64_t> times{{now}, {now + 3}};
  check_every_part<double, Policy>(views::pairwise<double>(times, times, weft::squared_l2{}), 0, 9, 9, 0);
  BOOST_CHECK_THROW(views::product<std::int8_t>(a, a, weft::modular{1000}), weft::value_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(no_path_stays_so_in_every_part, Policy, policies) {
  constexpr int none = weft::infinity<int>;
  constexpr int64_t far = weft::infinity<int64_t>;
  const matrix<int> a{{1'500'000'000, none}, {1, 2}};
  check_every_part<int64_t, Policy>(views::product(a, a, weft::min_plus{}), 3'000'000'000, far, 3, 4);
  CHECK_ELEMENTS(weft::min(Policy{}, rows(views::product<int64_t>(a, a, weft::min_plus{}))), {3'000'000'000, 3});
  CHECK_ELEMENTS(weft::max(Policy{}, rows(views::product<double>(a, a, weft::min_plus{}))),
                 {weft::infinity<double>, 4});
}

BOOST_AUTO_TEST_CASE(bfloat16_digits_have_the_neighbours_of_their_stored_scores,
                     *boost::unit_test::precondition(has_data)) {
  const auto digits = weft::load<float>(data_path("digits.npy"));
  const matrix<__nv_bfloat16> x = views::submatrix(digits, 0, 0, crawling() ? 40 : scaled(1797, 150), 64);
  matrix<float> stored(x.rows(), x.rows());
  weft::matmul(x, views::transpose(x), stored);  // Whole numbers, which float sums exactly in any order.
  BOOST_TEST(same(to_host(weft::top_k(rows(views::pairwise(x, x, weft::plus_times{})), 10).indices),
                  to_host(weft::top_k(rows(stored), 10).indices)));
}

}  // namespace

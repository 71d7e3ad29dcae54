#include <thrust/device_vector.h>

#include <functional>

#include "support.hpp"
#include "weft/algorithms/fill.hpp"
#include "weft/views/gather.hpp"
#include "weft/views/generate.hpp"
#include "weft/views/operators.hpp"
#include "weft/views/outer.hpp"
#include "weft/views/reshape.hpp"
#include "weft/views/submatrix.hpp"
#include "weft/views/transpose.hpp"

namespace {

using support::says;
namespace views = weft::views;

struct digits {
  WEFT_HOST_DEVICE int operator()(weft::index i, weft::index j) const { return static_cast<int>(10 * i + j); }
};

struct scale_and_add {
  WEFT_HOST_DEVICE double operator()(int a, float b, int c) const { return a * static_cast<double>(b) + c; }
};

auto tripled() {
  const int local_three = 3;
  return weft::matrix<int>{{1, 2}} * local_three;
}

auto plus_one() {
  const weft::vector<int> local{1, 2};
  return local + 1;
}

weft::vector<int> squares_of(const weft::vector<int>& v) {
  return v | views::transform([] WEFT_HOST_DEVICE(int x) { return x * x; });
}

#ifdef __CUDACC__
weft::vector<float> halves_of(const weft::vector<int>& v) {
  return views::transform(v, [] __device__(int x) -> float { return static_cast<float>(x) / 2; });
}
#endif

}  // namespace

BOOST_AUTO_TEST_CASE(transforms_take_functors_and_lambdas) {
  const weft::vector<int> v{1, 2, 3};
  CHECK_ELEMENTS(squares_of(v), {1, 4, 9});
  CHECK_ELEMENTS(views::transform(v, std::negate{}), {-1, -2, -3});
  CHECK_ELEMENTS(views::zip_transform(scale_and_add{}, v, weft::vector<float>(3, 0.5F), v), {1.5, 3.0, 4.5});
#ifdef __CUDACC__
  CHECK_ELEMENTS(halves_of(v), {0.5F, 1.0F, 1.5F});
#endif
}

BOOST_AUTO_TEST_CASE(operators_have_the_types_of_cpp) {
  const weft::vector<std::int8_t> small{100, -100};
  const weft::vector<float> real{1, 4};
  static_assert(std::is_same_v<weft::value_t<decltype(small + small)>, int>);
  static_assert(std::is_same_v<weft::value_t<decltype(real * 2)>, float>);
  static_assert(std::is_same_v<weft::value_t<decltype(real * 2.0)>, double>);
  CHECK_ELEMENTS(small + small, {200, -200});
  CHECK_ELEMENTS(1 - 8 / real * -real, {9.0F, 9.0F});
  CHECK_ELEMENTS(weft::vector<__half>(1, __half(3.0F)) * 0.5F, {1.5F});
  CHECK_ELEMENTS(weft::vector<int>{weft::infinity<int>} + 1, {-weft::infinity<int> - 1});
  BOOST_CHECK_EXCEPTION(real + weft::vector<float>(3), weft::shape_error,
                        says("operator+: the first operand is 2 long"));
}

BOOST_AUTO_TEST_CASE(vectors_spread_into_matrices) {
  const thrust::device_vector<int> a{1, 2, 3};
  const thrust::device_vector<int> b{10, 20};
  CHECK_ELEMENTS(views::outer(a, b, std::minus{}), {-9, -19, -8, -18, -7, -17});
  CHECK_ELEMENTS(views::repeat_rows(b, 2), {10, 20, 10, 20});
  CHECK_ELEMENTS(views::repeat_cols(views::iota(2), 3), {0, 0, 0, 1, 1, 1});
  BOOST_CHECK_THROW(views::repeat_rows(a, -1), weft::shape_error);
}

BOOST_AUTO_TEST_CASE(lazy_views_nest) {
  const auto m = views::generate(3, 4, digits{});
  CHECK_ELEMENTS(views::submatrix(views::transpose(m), 1, 1, 2, 2), {11, 21, 12, 22});
  CHECK_ELEMENTS(views::row(m, 2) + views::col(views::transpose(m), 1), {30, 32, 34, 36});
  CHECK_ELEMENTS(views::col(weft::as_matrix(views::flatten(m), 6, 2), 1), {1, 3, 11, 13, 21, 23});
}

BOOST_AUTO_TEST_CASE(slices_are_writable) {
  weft::matrix<int> m(3, 3);
  weft::fill(views::row(m, 0), 1);
  weft::fill(views::row(views::transpose(m), 2), 2);
  weft::copy(weft::vector<int>{5, 6, 7, 8}, views::flatten(views::submatrix(m, 1, 0, 2, 2)));
  CHECK_ELEMENTS(m, {1, 1, 2, 5, 6, 2, 7, 8, 2});
  weft::copy(views::iota(9), views::flatten(views::transpose(m)));
  CHECK_ELEMENTS(m, {0, 3, 6, 1, 4, 7, 2, 5, 8});
}

BOOST_AUTO_TEST_CASE(slices_outside_the_matrix_are_refused) {
  const weft::matrix<int> m(3, 4);
  BOOST_CHECK_EXCEPTION(views::submatrix(m, 2, 0, 2, 4), weft::shape_error, says("2x4 block at row 2, column 0"));
  BOOST_CHECK_THROW(views::submatrix(m, 1, 1, weft::infinity<weft::index>, 1), weft::shape_error);
  BOOST_CHECK_THROW(views::row(m, 3), weft::shape_error);
  BOOST_CHECK_THROW(views::col(m, -1), weft::shape_error);
  BOOST_CHECK_THROW(weft::as_matrix(views::iota(5), 2, 3), weft::shape_error);
  BOOST_TEST(views::submatrix(m, 3, 4, 0, 0).size() == 0);
}

BOOST_AUTO_TEST_CASE(gather_picks_rows_and_checks_them) {
  const weft::matrix<int> m{{1, 2}, {3, 4}, {5, 6}};
  CHECK_ELEMENTS(views::gather(m, weft::vector<int>{2, 0, 2}), {5, 6, 1, 2, 5, 6});
  CHECK_ELEMENTS(views::gather(views::col(m, 1), weft::vector<int>{1}), {4});
  BOOST_CHECK_EXCEPTION(weft::to_host(views::gather(m, weft::vector<int>{0, 3})), weft::value_error,
                        says("index 3 at position 1"));
  BOOST_CHECK_THROW(weft::to_host(views::gather(m, weft::vector<int>{-1})), weft::value_error);
}

BOOST_AUTO_TEST_CASE(views_keep_what_they_read) {
  const auto from_temporary = tripled();
  const auto from_local = plus_one();
  const auto from_thrust = views::repeat_rows(thrust::device_vector<int>{8, 9}, 1);
  thrust::device_vector<int> scalars{3};
  const auto from_element = weft::vector<int>{1, 2} * scalars[0];
  scalars[0] = 100;
  CHECK_ELEMENTS(from_element, {3, 6});
  const weft::vector<int> takes_any_freed_memory(2, -1);
  CHECK_ELEMENTS(from_temporary, {3, 6});
  CHECK_ELEMENTS(from_local, {2, 3});
  CHECK_ELEMENTS(from_thrust, {8, 9});
}

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <array>
#include <iomanip>
#include <list>
#include <sstream>

#include "support.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/containers/iterators.hpp"
#include "weft/containers/print.hpp"
#include "weft/views/operators.hpp"
#include "weft/views/submatrix.hpp"
#include "weft/views/transpose.hpp"

namespace {

using support::says;
namespace views = weft::views;

template <class X>
std::string printed(const X& x) {
  std::ostringstream out;
  out << x;
  return out.str();
}

// Destroyed after main returns, when the CUDA runtime may already be gone.
weft::matrix<int> lasts_for_ever;

}  // namespace

BOOST_AUTO_TEST_CASE(containers_start_as_zeros_or_as_given) {
  CHECK_ELEMENTS(weft::vector<int>(3), {0, 0, 0});
  CHECK_ELEMENTS(weft::vector<int>(2, 7), {7, 7});
  CHECK_ELEMENTS((weft::vector<int>{2, 7}), {2, 7});
  CHECK_ELEMENTS(weft::matrix<float>(1, 2), {0, 0});
  CHECK_ELEMENTS(weft::matrix<bool>(2, 1, true), {true, true});
  const weft::matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  BOOST_TEST(m.rows() == 2);
  BOOST_TEST(m.cols() == 3);
  CHECK_ELEMENTS(m, {1, 2, 3, 4, 5, 6});
  BOOST_TEST(weft::matrix<int>(0, 4).cols() == 4);
  BOOST_TEST(weft::to_host(weft::matrix<int>()).empty());
}

BOOST_AUTO_TEST_CASE(a_value_of_any_type_fills_a_long_container) {
  const support::affine value(3, 4);
  BOOST_CHECK(weft::to_host(weft::vector<support::affine>(100003, value)) == std::vector(100003, value));
}

BOOST_AUTO_TEST_CASE(copies_are_deep_and_moves_leave_nothing) {
  weft::matrix<int> a{{1, 2}};
  const weft::matrix<int> b = a;
  a = a * 10;
  CHECK_ELEMENTS(b, {1, 2});
  const int* const memory = a.data();
  weft::matrix<int> c = std::move(a);
  BOOST_TEST(c.data() == memory);
  BOOST_TEST(a.size() == 0);  // NOLINT(bugprone-use-after-move)
  c = b;
  BOOST_TEST(c.data() == memory);
  CHECK_ELEMENTS(c, {1, 2});
  c = views::transpose(c);
  BOOST_TEST(c.rows() == 2);
  CHECK_ELEMENTS(c, {1, 2});
  CHECK_ELEMENTS(weft::matrix<double>(b), {1.0, 2.0});
}

BOOST_AUTO_TEST_CASE(a_matrix_may_have_static_storage) {
  lasts_for_ever = weft::matrix<int>(2, 2, 1);
  BOOST_TEST(weft::reduce(lasts_for_ever) == 4);
}

BOOST_AUTO_TEST_CASE(impossible_shapes_are_refused) {
  constexpr weft::index huge = weft::index{1} << 40;
  BOOST_CHECK_EXCEPTION(weft::matrix<float>(huge, huge), weft::shape_error, says("too large"));
  BOOST_CHECK_EXCEPTION(weft::matrix<float>(-1, -1), weft::shape_error, says("matrix: the size -1x-1 is negative"));
  BOOST_CHECK_THROW(weft::vector<double>(weft::infinity<weft::index>), weft::shape_error);
  BOOST_CHECK_EXCEPTION((weft::matrix<int>{{1, 2}, {3}}), weft::shape_error, says("one length"));
  BOOST_CHECK_EXCEPTION(weft::to_device(std::vector{1, 2, 3}, 2, 2), weft::shape_error, says("3 long"));
}

BOOST_AUTO_TEST_CASE(the_call_after_a_failed_allocation_works) {
  BOOST_CHECK_EXCEPTION(weft::vector<char>(weft::index{1} << 50), weft::device_error, says("1125899906842624 bytes"));
  BOOST_TEST(weft::reduce(weft::vector<int>{1, 2}) == 3);
}

BOOST_AUTO_TEST_CASE(any_host_range_goes_to_the_device) {
  const int array[] = {1, 2, 3};
  CHECK_ELEMENTS(weft::to_device(array), {1, 2, 3});
  CHECK_ELEMENTS(weft::to_device(std::list{4, 5}), {4, 5});
  CHECK_ELEMENTS(weft::to_device(std::vector{true, false, true}), {true, false, true});
  CHECK_ELEMENTS(views::col(weft::to_device(std::array{1, 2, 3, 4}, 2, 2), 1), {2, 4});
}

BOOST_AUTO_TEST_CASE(borrowed_views_follow_their_strides) {
  weft::vector<int> v{0, 1, 2, 3, 4, 5, 6};
  CHECK_ELEMENTS(weft::vector_view<int>(v.data() + 1, 3, 2), {1, 3, 5});
  CHECK_ELEMENTS(weft::vector_view<const int>(v.data() + 6, 3, -3), {6, 3, 0});
  CHECK_ELEMENTS(weft::matrix_view<int>(v.data(), 2, 3), {0, 1, 2, 3, 4, 5});
  CHECK_ELEMENTS(weft::matrix_view<int>(v.data(), 2, 3, 1, 2), {0, 2, 4, 1, 3, 5});
  weft::matrix<int> m{{1, 2}, {3, 4}};
  const weft::matrix_view<const int> turned = views::transpose(m);
  CHECK_ELEMENTS(turned, {1, 3, 2, 4});
  BOOST_CHECK_EXCEPTION(weft::matrix_view<int>(views::transpose(weft::matrix<int>(2, 2))), weft::value_error,
                        says("temporary"));
  static_assert(!std::is_assignable_v<decltype(views::row(m, 0)), decltype(views::row(m, 1))>, "it would do nothing");
  static_assert(!std::is_constructible_v<weft::matrix_view<int>, weft::matrix<int>>, "it would dangle");
  static_assert(!std::is_constructible_v<weft::matrix_view<int>, const weft::matrix<int>&>, "it would drop const");
}

BOOST_AUTO_TEST_CASE(unusable_pointers_are_refused) {
  weft::vector<int> v(4);
  BOOST_CHECK_EXCEPTION(weft::vector_view<int>(nullptr, 1), weft::value_error, says("null"));
  BOOST_CHECK_THROW(weft::matrix_view<int>(v.data(), 2, 2, weft::infinity<weft::index>, 1), weft::shape_error);
  auto* const odd = reinterpret_cast<int*>(reinterpret_cast<char*>(v.data()) + 1);
  BOOST_CHECK_EXCEPTION(weft::vector_view<int>(odd, 1), weft::value_error, says("alignment"));
  if (support::on_gpu) {
    std::vector<int> host(4);
    BOOST_CHECK_EXCEPTION(weft::matrix_view<int>(host.data(), 2, 2), weft::value_error, says("host memory"));
    BOOST_CHECK_EXCEPTION(weft::vector_view<int>{v}[0], weft::value_error, says("to_host"));
  }
}

BOOST_AUTO_TEST_CASE(containers_and_views_print) {
  BOOST_TEST(printed(weft::vector<std::int8_t>{65, -1}) == "65 -1");
  BOOST_TEST(printed(weft::matrix<float>{{1, 2}, {3, 4}} / 2) == "0.5 1\n1.5 2");
  BOOST_TEST(printed(weft::vector<__half>(1, __half(1.5F))) == "1.5");
  std::ostringstream wide;
  wide << std::setw(3) << weft::vector<int>{1, 20};
  BOOST_TEST(wide.str() == "  1  20");
}

BOOST_AUTO_TEST_CASE(thrust_vectors_are_inputs_and_outputs) {
  const thrust::device_vector<int> in{1, 2, 3};
  thrust::device_vector<int> out(3);
  weft::copy(weft::vector<int>{10, 20, 30} + in, out);
  CHECK_ELEMENTS(out, {11, 22, 33});
  BOOST_TEST(weft::vector_view<int>(out).data() == out.data().get());
}

BOOST_AUTO_TEST_CASE(thrust_algorithms_run_on_containers_and_views) {
  weft::matrix<int> m{{5, 9}, {1, 8}, {3, 7}};
  const auto first = views::col(m, 0);
  thrust::sort(weft::begin(first), weft::end(first));
  CHECK_ELEMENTS(m, {1, 9, 3, 8, 5, 7});
  const auto doubled = views::transpose(m) * 2;
  BOOST_TEST(thrust::reduce(weft::begin(doubled), weft::begin(doubled) + 3) == 18);
  BOOST_TEST(weft::end(m) - weft::begin(m) == 6);
}

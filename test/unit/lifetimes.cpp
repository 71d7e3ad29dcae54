// What views and pointers see when containers are assigned and moved, and which temporaries cannot be borrowed.
#include <algorithm>
#include <utility>

#include "support.hpp"
#include "weft/algorithms/fill.hpp"
#include "weft/algorithms/matmul.hpp"
#include "weft/containers/iterators.hpp"
#include "weft/interop/mdspan.hpp"
#include "weft/views/diagonal.hpp"
#include "weft/views/operators.hpp"
#include "weft/views/repeat.hpp"
#include "weft/views/reshape.hpp"
#include "weft/views/submatrix.hpp"
#include "weft/views/transpose.hpp"

namespace {

using support::says;
using weft::detail::memory_of;
namespace views = weft::views;
using ints = weft::vector<int>;
using square = weft::matrix<int>;

/// What `watch(a)` sees after `a` is assigned a returned result.
template <class Watch>
std::vector<int> seen_after_product(const Watch& watch) {
  square a(2, 2);
  const square b{{1, 2}, {3, 4}};
  const auto watcher = watch(a);
  a = weft::matmul(b, b);
  CHECK_ELEMENTS(a, {7, 10, 15, 22});
  return weft::to_host(watcher);
}

std::vector<int> firsts(const std::vector<ints>& list) {
  std::vector<int> result(list.size());
  std::ranges::transform(list, result.begin(), [](const ints& v) { return weft::to_host(v).at(0); });
  return result;
}

template <class X>
const X as_constant(X x) {
  return x;
}

BOOST_AUTO_TEST_CASE(every_view_and_pointer_follows_a_returned_result) {
  using borrowed = weft::matrix_view<const int>;
  const std::vector product{7, 10, 15, 22};
  BOOST_TEST(seen_after_product([](square& a) { return views::flatten(a); }) == product);
  BOOST_TEST(seen_after_product([](square& a) { return views::diagonal(a); }) == (std::vector{7, 22}));
  BOOST_TEST(seen_after_product([](square& a) { return -a; }) == (std::vector{-7, -10, -15, -22}));
  BOOST_TEST(seen_after_product([](square& a) { return borrowed(a); }) == product);
  BOOST_TEST(seen_after_product([](square& a) { return borrowed(views::submatrix(a, 0, 0, 2, 2)); }) == product);
  BOOST_TEST(seen_after_product([](square& a) { return borrowed(a.data(), 2, 2); }) == product);
  BOOST_TEST(seen_after_product([](const square& a) { return borrowed(a.data(), 2, 2); }) == product);
  BOOST_TEST(seen_after_product([](square& a) { return borrowed(views::row(a, 0).data(), 2, 2); }) == product);
  BOOST_TEST(seen_after_product([](square& a) { return borrowed(weft::begin(a).get(), 2, 2); }) == product);
  BOOST_TEST(seen_after_product([](square& a) { return weft::from_mdspan(weft::to_mdspan(a)); }) == product);
  BOOST_TEST(seen_after_product([](square& a) { return weft::from_span(weft::to_span(a)); }) == product);
}

BOOST_AUTO_TEST_CASE(a_view_follows_a_list_and_a_move_and_still_writes) {
  ints a{1, 2};
  const auto seen = weft::as_matrix(a, 2, 1);
  a = {3, 4};
  CHECK_ELEMENTS(seen, {3, 4});
  ints b{5, 6};
  a = std::move(b);
  CHECK_ELEMENTS(seen, {5, 6});
  BOOST_TEST(b.empty());  // NOLINT(bugprone-use-after-move)
  weft::fill(seen, 7);
  ints& same = a;
  a = std::move(same);
  CHECK_ELEMENTS(a, {7, 7});
  a = ints(3, 1);
  CHECK_ELEMENTS(a, {1, 1, 1});
  CHECK_ELEMENTS(seen, {7, 7});
}

BOOST_AUTO_TEST_CASE(a_container_that_nothing_watches_takes_the_memory) {
  ints a = weft::to_device(std::vector{1, 2});
  CHECK_ELEMENTS(a, {1, 2});
  CHECK_ELEMENTS(weft::as_matrix(a, 1, 2), {1, 2});
  ints b{3, 4};
  const int* const memory = memory_of(b);
  a = std::move(b);
  BOOST_TEST(memory_of(a) == memory);
}

BOOST_AUTO_TEST_CASE(an_iterator_over_a_lazy_view_keeps_each_operand_in_place) {
  ints a(2);
  ints b(2);
  const std::pair before(memory_of(a), memory_of(b));
  static_cast<void>(weft::begin(a + b * 2));
  a = ints{1, 2};
  b = ints{3, 4};
  BOOST_CHECK(std::pair(memory_of(a), memory_of(b)) == before);
}

BOOST_AUTO_TEST_CASE(swaps_exchange_memory_with_its_views) {
  static_assert(std::is_nothrow_swappable_v<square> && std::is_nothrow_move_constructible_v<square>);
  ints a{1};
  ints b{2};
  const weft::vector_view<int> of_a = a;
  const auto of_b = views::flatten(b);
  std::swap(a, b);
  BOOST_TEST(firsts({a, b, ints(of_a), of_b}) == (std::vector{2, 1, 1, 2}));
  swap(a, b);
  BOOST_TEST(firsts({a, b, ints(of_a), of_b}) == (std::vector{1, 2, 1, 2}));
}

BOOST_AUTO_TEST_CASE(watched_containers_move_about_in_a_std_vector) {
  std::vector<ints> list;
  std::vector<weft::vector_view<int>> borrowed;
  std::vector<decltype(views::flatten(list[0]))> shared;
  for (const int value : {4, 2, 0, 3, 1}) {
    borrowed.emplace_back(list.emplace_back(1, value));
    shared.push_back(views::flatten(list.back()));
  }
  std::ranges::sort(list, {}, [](const ints& v) { return weft::to_host(v)[0]; });
  BOOST_TEST(firsts(list) == (std::vector{0, 1, 2, 3, 4}));
  list.insert(list.begin() + 1, ints{9});
  BOOST_TEST(firsts(list) == (std::vector{0, 9, 1, 2, 3, 4}));
  list.erase(list.begin() + 3);
  BOOST_TEST(firsts(list) == (std::vector{0, 9, 1, 3, 4}));
  CHECK_ELEMENTS(shared[3], {3});
  shared.clear();
  const ints reuses_freed_memory{-1};
  CHECK_ELEMENTS(borrowed[0], {4});
  CHECK_ELEMENTS(borrowed[3], {3});
  CHECK_ELEMENTS(borrowed[4], {1});
}

BOOST_AUTO_TEST_CASE(a_const_view_of_a_temporary_is_not_lent) {
  const auto f = []() -> const auto { return views::transpose(square{{1, 2}, {3, 4}}); };
  const auto line = []() -> const auto { return views::flatten(ints(4)); };
  const auto is_refused = [](const auto& borrow) {
    BOOST_CHECK_EXCEPTION(borrow(), weft::value_error, says("a temporary"));
  };
  is_refused([&] { return weft::matrix_view(f()); });
  is_refused([&] { return weft::matrix_view(views::submatrix(f(), 0, 0, 1, 1)); });
  is_refused([&] { return weft::matrix_view(views::transpose(views::transpose(f()))); });
  is_refused([&] { return weft::vector_view(views::row(f(), 0)); });
  is_refused([&] { return weft::vector_view(views::diagonal(f())); });
  is_refused([&] { return weft::vector_view(views::flatten(line())); });
  is_refused([&] { return weft::matrix_view(weft::as_matrix(line(), 2, 2)); });
  is_refused([&] { return weft::matrix_view(views::repeat_rows(line(), 2)); });
  is_refused([&] { return weft::to_span(views::col(f(), 0)); });
  is_refused([&] { return weft::to_mdspan(views::transpose(f())); });
  is_refused([] { return weft::matrix_view(views::transpose(as_constant(square(2, 2)))); });
  const auto kept = views::row(f(), 0);
  CHECK_ELEMENTS(weft::vector_view(kept), {1, 3});
}

BOOST_AUTO_TEST_CASE(a_const_view_of_a_variable_is_lent) {
  square a{{1, 2}, {3, 4}};
  const weft::vector_view borrowed(views::row(as_constant(views::transpose(a)), 0));
  a = square(2, 2, 5);
  CHECK_ELEMENTS(borrowed, {5, 5});
  static_assert(!std::is_assignable_v<weft::matrix_view<int>, square&>, "it would do nothing");
  static_assert(std::is_assignable_v<weft::matrix_view<int>&, square&>);
  static_assert(std::is_trivially_copyable_v<weft::matrix_view<int>>);
}

}  // namespace

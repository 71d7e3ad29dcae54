// A part of a product view takes work and memory for what is read, and equals that part of the stored matrix.
#include <functional>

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

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// The elements of `x`, copied under Policy with scratch memory of at most `room` bytes.
template <class Policy, class View>
auto copied_within(std::size_t room, const View& x) {
  measured_resource memory;
  memory.room = room;
  auto out = weft::detail::make_result<weft::value_t<View>, View::rank>(x.shape());
  weft::copy(Policy{}.with(memory), x, out);
  return to_host(out);
}

/// The points (i % 1000, 1).
matrix<float> points(index count) {
  return tabulate(count, 2, [](index i, index p) { return p == 0 ? static_cast<float>(i % 1000) : 1.0F; }).on_device();
}

template <class F>
std::vector<float> floats(index height, index width, F f) {
  return tabulate(height, width, [&](index i, index j) { return static_cast<float>(f(i, j)); }).values;
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_few_elements_of_a_vast_product_are_cheap, Policy, policies) {
  const index n = crawling() ? 3000 : scaled(100000, 5000);
  const auto x = points(n);
  const auto p = views::product(x, views::transpose(x));
  const auto d = views::pairwise(x, x, weft::l1{});
  const auto read = [](const auto& view) { return copied_within<Policy>(2 * mebibyte, view); };
  const auto square = [](index i) { return i % 1000 * (i % 1000) + 1; };
  BOOST_TEST(same(read(views::diagonal(p)), floats(1, n, [&](index, index i) { return square(i); })));
  const vector<int> two{1007, 3};
  BOOST_TEST(same(read(views::gather(d, two)),
                  floats(2, n, [](index i, index j) { return std::abs(j % 1000 - (i == 0 ? 7 : 3)); })));
  const vector<index> places{5 * n + 2, n * n - 1};
  BOOST_TEST(same(read(views::gather(views::flatten(d), places)), std::vector<float>{3, 0}));
  const auto across_two_rows = views::submatrix(weft::as_matrix(views::flatten(d), 1, n * n), 0, 2 * n - 1, 1, 2);
  BOOST_TEST(same(read(across_two_rows), std::vector<float>{998, 2}));
  // Element i of the product of d and a column of ones is the sum of row i of d.
  const auto sums = views::gather(views::product(d, vector<float>(n, 1)), vector<int>{0});
  BOOST_TEST(near(read(sums), {499.5 * static_cast<double>(n)}, 1e-6));
}

BOOST_AUTO_TEST_CASE(selections_compose_with_each_other_and_with_transforms) {
  random_source random(1);
  const auto a = random_table<int>(random, 23, 9, -99999, 99999).on_device();
  const auto b = random_table<int>(random, 9, 17, -99999, 99999).on_device();
  const auto other = random_table<int64_t>(random, 23, 17, -9, 9).on_device();
  const auto p = 2 * views::product(a, b) - other;
  matrix<int64_t> stored(23, 17);
  weft::matmul(a, b, stored);
  stored = 2 * stored - other;
  const vector<int> few{16, 0, 3, 3};
  const auto many = weft::to_device(random_table<int>(random, 1, 90, 0, 16).values);
  const auto check = [&](const auto& select) { BOOST_TEST(same(to_host(select(p)), to_host(select(stored)))); };
  check([](const auto& m) { return views::diagonal(views::transpose(views::submatrix(m, 2, 1, 20, 11))); });
  check([](const auto& m) { return views::diagonal(views::submatrix(m, 4, 4, 0, 3)); });
  check([&](const auto& m) { return views::diagonal(views::gather(m, few)); });
  for (const auto& chosen : {few, many, vector<int>()}) {
    check([&](const auto& m) { return views::gather(views::transpose(views::gather(m, few)), chosen); });
    check([&](const auto& m) { return views::gather(views::diagonal(m), chosen); });
    check([&](const auto& m) { return views::gather(views::col(m, 5), chosen); });
    check([&](const auto& m) { return views::gather(views::flatten(m), 20 * chosen); });
  }
}

BOOST_AUTO_TEST_CASE(a_fused_block_of_an_integer_product_has_64_bits) {
  random_source random(2);
  for (const index k : {3, 9}) {
    const auto a = random_table<int>(random, 35, k, -99'999'999, 99'999'999);
    const auto b = random_table<int>(random, k, 40, -99'999'999, 99'999'999);
    const auto p = loop_product(a, b, always(int64_t{0}), [](int64_t s, int64_t x, int64_t y) { return s + x * y; });
    const auto block = tabulate(33, 37, [&](index i, index j) { return p(i + 2, j + 1); });
    const auto view = views::submatrix(views::product(a.on_device(), b.on_device()), 2, 1, 33, 37);
    BOOST_TEST(same(to_host(weft::max(weft::custom, rows(view))),
                    elements_at(block, stable_positions(block, 1, std::greater{}))));
  }
}

BOOST_AUTO_TEST_CASE(an_index_is_checked_in_the_operands) {
  const auto x = points(40);
  const auto d = views::pairwise(x, x, weft::l1{});
  BOOST_CHECK_EXCEPTION(to_host(views::gather(d, vector<int>{1, 40})), weft::value_error,
                        says("index 40 at position 1 is outside the 40 rows"));
  BOOST_CHECK_EXCEPTION(to_host(views::gather(views::flatten(d), vector<int>{-1})), weft::value_error,
                        says("index -1 at position 0 is outside the 1600 elements"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_long_diagonal_element_and_an_empty_one_are_right, Policy, policies) {
  const index k = scaled(300000, 900);
  const auto a = tabulate(3, k, [](index i, index) { return static_cast<double>(i + 1); }).on_device();
  const auto read = [](const auto& view) { return copied_within<Policy>(mebibyte, views::diagonal(view)); };
  const auto length = static_cast<double>(k);
  BOOST_TEST(same(read(views::product(a, views::transpose(a))), std::vector{length, 4 * length, 9 * length}));
  BOOST_TEST(same(read(views::product(matrix<double>(2, 0), matrix<double>(0, 3), weft::min_plus{})),
                  std::vector(2, weft::infinity<double>)));
}

BOOST_AUTO_TEST_CASE(a_large_product_is_an_operand_a_panel_at_a_time,
                     *boost::unit_test::precondition([](auto) { return !on_gpu || !slow(); })) {
  const index n = on_gpu ? 12000 : 2000;
  const auto x = points(n);
  const auto d = views::pairwise(x, x, weft::l1{});
  const matrix<float> ones(1, n, 1);
  const auto totals = floats(1, n, [&](index, index j) {
    const index at = j % 1000;
    return n / 1000 * (at * (at + 1) + (1000 - at) * (999 - at)) / 2;
  });
  const auto read = [](const auto& view) {
    return copied_within<std::remove_const_t<decltype(weft::automatic)>>((on_gpu ? 140 : 9) * mebibyte, view);
  };
  BOOST_TEST(same(read(views::product(ones, d)), totals));
  BOOST_TEST(same(read(views::diagonal(views::product(views::repeat_rows(views::row(ones, 0), n), d))), totals));
}

BOOST_AUTO_TEST_CASE(many_of_the_greatest_are_found_a_panel_at_a_time,
                     *boost::unit_test::precondition([](auto) { return !on_gpu || !slow(); })) {
  const index n = on_gpu ? 20000 : 2001;
  const auto x = tabulate(n, 1, [](index i, index) { return static_cast<double>(i); }).on_device();
  measured_resource memory;
  const auto top = weft::top_k(weft::automatic.with(memory), views::flatten(views::pairwise(x, x, weft::l1{})), n / 3);
  // The distance n - 1 - gap occurs gap + 1 times at the top right corner, and as often at the bottom left.
  std::vector<index> expected;
  for (index gap = 0; std::ssize(expected) < n / 3; ++gap) {
    for (index i = 0; i <= gap; ++i) expected.push_back(i * n + n - 1 - gap + i);
    for (index j = 0; j <= gap; ++j) expected.push_back((n - 1 - gap + j) * n + j);
  }
  expected.resize(static_cast<std::size_t>(n / 3));
  BOOST_TEST(same(to_host(top.indices), expected));
  BOOST_TEST(memory.largest < static_cast<std::size_t>(n * n) * sizeof(double) / 2);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(reducing_an_outer_product_takes_bounded_memory, Policy, policies) {
  const bool crawls = crawling() || (!on_gpu && Policy::choice == weft::custom.choice);
  const index n = crawls ? 100 : scaled(30000, 1500);
  const vector<float> v = views::col(points(n), 0);
  const auto all = views::outer(v, v, std::multiplies{});
  const auto top = static_cast<float>(std::min<index>(n - 1, 999));
  const auto greatest = floats(1, n, [&](index, index i) { return static_cast<float>(i % 1000) * top; });
  measured_resource memory;
  const auto policy = Policy{}.with(memory);
  BOOST_TEST(weft::max(policy, all) == top * top);
  BOOST_TEST(same(to_host(weft::max(policy, rows(all))), greatest));
  BOOST_TEST(same(to_host(weft::max(policy, cols(all))), greatest));
  BOOST_TEST(memory.peak <= (on_gpu ? 64 : 1) * mebibyte);
}

}  // namespace

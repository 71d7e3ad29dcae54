// Sizes past the limits of 32-bit indices and of a grid's second dimension.
#include <algorithm>
#include <cstdint>

#include "gpu_card.hpp"
#include "gpu_support.hpp"
#include "weft/algorithms/fill.hpp"
#include "weft/algorithms/matmul.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/views/generate.hpp"
#include "weft/views/lines.hpp"
#include "weft/views/submatrix.hpp"
#include "weft/views/transpose.hpp"

namespace {

using support::policies;
namespace views = weft::views;

/// Element (i, j) is i % 7 + j % 11, so an index that wraps at a power of two reads another value.
struct stripes {
  WEFT_HOST_DEVICE std::int8_t operator()(weft::index i, weft::index j) const {
    return static_cast<std::int8_t>(i % 7 + j % 11);
  }
};

/// The sum of i % period for every i below n.
weft::index sum_of_remainders(weft::index n, weft::index period) {
  const weft::index rest = n % period;
  return n / period * (period * (period - 1) / 2) + rest * (rest - 1) / 2;
}

/// Checks the sums of lines of stripes: the first and last 70,000 one by one, and the total of all.
void check_sums(const weft::vector<std::int64_t>& sums, weft::index period, weft::index length, weft::index along) {
  const weft::index shared = sum_of_remainders(length, along);
  const weft::index count = std::min<weft::index>(sums.size(), 70000);
  for (const weft::index first : {weft::index{0}, sums.size() - count}) {
    const auto expected =
        support::tabulate(count, 1, [&](auto i, auto) { return (first + i) % period * length + shared; });
    BOOST_TEST((weft::to_host(weft::vector_view<const std::int64_t>(sums.data() + first, count)) == expected.values),
               sums.size() << " lines of " << length << ", from " << first);
  }
  BOOST_TEST(weft::reduce(sums) == sum_of_remainders(sums.size(), period) * length + sums.size() * shared);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(past_32_bits, *boost::unit_test::precondition(support::has_gibibytes<30>))

BOOST_AUTO_TEST_CASE_TEMPLATE(every_element_is_filled_copied_and_summed, Policy, policies) {
  for (const weft::index n : {(weft::index{1} << 31) + 9, (weft::index{1} << 32) + 10}) {
    weft::vector<std::int8_t> v(n);
    weft::vector<std::int8_t> copy(n);
    weft::fill(Policy{}, v, 1);
    weft::copy(Policy{}, v, copy);
    BOOST_TEST(weft::reduce(Policy{}, copy) == n);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(every_row_and_column_is_summed, Policy, policies) {
  constexpr weft::index many = (weft::index{1} << 31) + 9;
  for (const weft::detail::extent shape : {weft::detail::extent{46400, 46403}, {65600, 65603}, {2, many}, {many, 2}}) {
    const weft::matrix<std::int8_t> m = views::generate(shape.rows, shape.cols, stripes{});
    check_sums(weft::reduce(Policy{}, weft::rows(m)), 7, shape.cols, 11);
    check_sums(weft::reduce(Policy{}, weft::cols(m)), 11, shape.rows, 7);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_product_writes_a_huge_output, Policy, policies) {
  constexpr weft::index n = 65600;
  weft::matrix<int> c(n, n);
  weft::matmul(Policy{}, weft::matrix<int>(n, 2, 1), weft::matrix<int>(2, n, 3), c);
  BOOST_TEST(weft::reduce(Policy{}, c) == 6 * n * n);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_product_reads_a_huge_operand, Policy, policies) {
  constexpr weft::index n = 65600;
  weft::matrix<std::int8_t> a(n, n, 1);
  weft::fill(views::row(a, n - 1), 2);
  for (const weft::index cols : {1, 3}) {
    const weft::matrix<std::int8_t> b(n, cols, 1);
    BOOST_TEST(weft::reduce(weft::matmul(Policy{}, a, b)) == (n + 1) * n * cols);
    BOOST_TEST(weft::reduce(weft::matmul(Policy{}, views::transpose(a), b)) == (n + 1) * n * cols);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE_TEMPLATE(three_million_rows_meet_no_grid_limit, Policy, policies) {
  const weft::index n = support::scaled(3000000, 3000);
  const auto host = support::tabulate(n, 2, [](auto i, auto j) { return static_cast<int>(i % 1000 + j); });
  const auto tall = host.on_device();
  weft::matrix<int> flat(2, n);
  weft::copy(Policy{}, views::transpose(tall), flat);
  BOOST_TEST(weft::to_host(flat) == support::tabulate(2, n, [&](auto j, auto i) { return host(i, j); }).values);
  const auto swapped = weft::matmul(Policy{}, tall, weft::matrix<int>{{0, 1}, {1, 0}});
  BOOST_TEST(weft::to_host(swapped) == support::tabulate(n, 2, [&](auto i, auto j) { return host(i, 1 - j); }).values);
}

// Sparse matrices and their products, against dense ones and plain loops.
#include "ragged.hpp"

namespace {

using namespace support;
using weft::index;
using weft::to_device;
using weft::to_host;
namespace views = weft::views;

struct triplets {
  std::vector<index> rows;
  std::vector<index> cols;
  std::vector<int> values;

  /// In no order, with duplicates, a few long rows and many empty ones.
  triplets(random_source& random, index height, index width, index count) {
    for (index n = 0; n < count; ++n) {
      rows.push_back((random.size(random.size(height)) - 1) * 31 % height);
      cols.push_back(random.between(0, width - 1));
      values.push_back(static_cast<int>(random.between(-9, 9)));
    }
  }

  template <class Ring = weft::plus_times>
  weft::sparse<int> matrix(index height, index width, Ring ring = {}) const {
    return {height, width, to_device(rows), to_device(cols), to_device(values), ring};
  }
};

BOOST_AUTO_TEST_CASE(triplets_become_ordered_rows_with_duplicates_joined) {
  const weft::vector<int> rows{2, 0, 2, 2, 0};
  const weft::vector<int> cols{1, 3, 0, 1, 3};
  const weft::vector<float> values{1, 2, 3, 4, -2};
  const weft::sparse<float> s(4, 5, rows, cols, values);
  CHECK_ELEMENTS(s.offsets(), {0, 1, 1, 3, 3});
  CHECK_ELEMENTS(s.indices(), {3, 0, 1});
  CHECK_ELEMENTS(s.values(), {0, 3, 5});
  CHECK_ELEMENTS(s.row_indices(), {0, 2, 2});
  CHECK_ELEMENTS(weft::sparse<float>(4, 5, rows, cols, values, weft::min_plus{}).values(), {-2, 3, 1});
  BOOST_TEST(weft::equal(s.transposed().dense(9), views::transpose(s.dense(9))));
  CHECK_ELEMENTS(weft::sparse<float>(s.dense()).indices(), {0, 1});
}

BOOST_AUTO_TEST_CASE(columns_past_32_bits) {
  constexpr index far = index{1} << 40;
  const weft::sparse<index> s(2, far + 1, weft::vector<index>{1, 1, 1}, weft::vector<index>{far, 5, far},
                              weft::vector<index>{1, 2, 3});
  CHECK_ELEMENTS(s.indices(), {5, far});
  CHECK_ELEMENTS(weft::matmul(s, views::iota(far + 1)), {0, 4 * far + 10});
}

BOOST_AUTO_TEST_CASE(empty_and_moved_from_matrices) {
  weft::sparse<int> s(2, 3);
  CHECK_ELEMENTS(weft::matmul(s, weft::vector<int>{1, 2, 3}, weft::min_plus{}),
                 {weft::infinity<int>, weft::infinity<int>});
  const weft::sparse<int> taken = std::move(s);
  BOOST_TEST(taken.transposed().rows() == 3);
  CHECK_ELEMENTS(s.offsets(), {0});  // NOLINT(bugprone-use-after-move)
  BOOST_TEST(weft::matmul(s, weft::vector<int>()).empty());
}

BOOST_AUTO_TEST_CASE(bad_triplets_and_shapes_are_refused) {
  const weft::vector<int> two{0, 2};
  BOOST_CHECK_EXCEPTION(weft::sparse<int>(2, 3, two, two, two), weft::value_error, says("row index 2 at position 1"));
  BOOST_CHECK_EXCEPTION(weft::sparse<int>(3, 2, two, two, two), weft::value_error,
                        says("column index 2 at position 1"));
  BOOST_CHECK_THROW(weft::sparse<int>(3, 3, two, two, weft::vector<int>(3)), weft::shape_error);
  BOOST_CHECK_THROW(weft::sparse<int>(-1, 3), weft::shape_error);
  BOOST_CHECK_THROW(static_cast<void>(weft::matmul(weft::sparse<int>(3, 3), two)), weft::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(products_with_matrices, Policy, policies) {
  random_source random(1);
  const index height = scaled(50'000, 90);
  const index width = height + 11;
  const triplets given(random, height, width, scaled(900'000, on_gpu ? 9000 : 900));
  const weft::sparse<int> s = given.matrix(height, width);
  for (const index cols : {1, 3, 37}) {
    const auto x = random_table<int>(random, width, cols, -9, 9);
    table<int> expected = random_table<int>(random, height, cols, -9, 9);
    scattered<int> in(random, x, 0);
    scattered<int> out(random, expected, 7);
    for (std::size_t n = 0; n < given.values.size(); ++n) {
      for (index j = 0; j < cols; ++j)
        expected.values[given.rows[n] * cols + j] += given.values[n] * x(given.cols[n], j);
    }
    weft::matmul_add(Policy{}, s, in.view(), out.view());
    BOOST_CHECK(out.holds(expected));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_step_of_shortest_paths_in_place, Policy, policies) {
  constexpr int none = weft::infinity<int>;
  random_source random(2);
  const index nodes = scaled(200'000, 200);
  const triplets edges(random, nodes, nodes, 6 * nodes);
  auto before = random_table<int>(random, 1, nodes, 0, 50).values;
  std::ranges::replace_if(before, [](int x) { return x > 30; }, none);
  std::vector<int> expected(nodes, none);
  for (std::size_t n = 0; n < edges.values.size(); ++n) {
    int& to = expected[edges.rows[n]];
    if (before[edges.cols[n]] != none) to = std::min(to, edges.values[n] + before[edges.cols[n]]);
  }
  auto x = to_device(before);
  weft::matmul(Policy{}, edges.matrix(nodes, nodes, weft::min_plus{}), x, x, weft::min_plus{});
  BOOST_CHECK(to_host(x) == expected);
}

BOOST_AUTO_TEST_CASE(nan_may_stand_for_absent_and_an_empty_row_is_reduced_too) {
  CHECK_ELEMENTS(weft::sparse<float>(weft::matrix<float>{{NAN, 0}}, NAN).indices(), {1});
  weft::vector<int> c{100, 100};
  weft::matmul_add(weft::sparse<int>(2, 2), c, c, weft::modular{7});
  CHECK_ELEMENTS(c, {2, 2});
}

BOOST_AUTO_TEST_CASE(a_place_with_no_entry_adds_no_term) {
  const weft::sparse<float> s(weft::matrix<float>{{0, 2}, {1, 0}});
  CHECK_ELEMENTS(weft::matmul(s, weft::vector<float>{weft::infinity<float>, 3} * 2), {12, weft::infinity<float>});
}

}  // namespace

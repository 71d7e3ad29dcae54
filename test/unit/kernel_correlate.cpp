// correlate, against a plain loop.
#include <limits>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;

/// `beyond(t, i, j)` is the element that `edge` stands for, and `read(m)` gives the input.
template <class Policy, class Edge, class Read, class Beyond>
void check_random_filters(std::uint64_t seed, Edge edge, const Read& read, const Beyond& beyond) {
  random_source random(seed);
  for (index trial = 0; trial < scaled(60, 8); ++trial) {
    const bool is_row = trial % 4 == 0;
    const auto t = random_table<int>(random, is_row ? 1 : random.size(scaled(200, 30)),
                                     random.size(scaled(600, 60) * (is_row ? 20 : 1)), -9, 9);
    const auto w =
        random_table<int>(random, is_row ? 1 : random.size(scaled(22, 8)), random.size(scaled(32, 10)), -2, 2);
    const auto expected = tabulate(t.rows, t.cols, [&](index i, index j) {
      int sum = 0;
      for (index n = 0; n < w.rows * w.cols; ++n)
        sum += w.values[n] * beyond(t, i + n / w.cols - w.rows / 2, j + n % w.cols - w.cols / 2);
      return sum;
    });
    scattered<int> m(random, t, 0);
    scattered<int> other(random, t, 0);
    scattered<int>& out = trial % 3 == 0 ? m : other;
    weft::correlate(Policy{}, read(m.view()), w.on_device(), out.view(), edge);
    BOOST_TEST_REQUIRE(out.holds(expected), "trial " << trial);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(weights_of_any_shape_at_every_edge, Policy, policies) {
  const auto stored = [](const auto& m) { return m; };
  const auto lazy = [](const auto& m) { return m + 0; };
  check_random_filters<Policy>(1, weft::wrap, stored, [](const table<int>& t, index i, index j) {
    return t((i % t.rows + t.rows) % t.rows, (j % t.cols + t.cols) % t.cols);
  });
  check_random_filters<Policy>(2, weft::nearest, lazy, [](const table<int>& t, index i, index j) {
    return t(std::clamp<index>(i, 0, t.rows - 1), std::clamp<index>(j, 0, t.cols - 1));
  });
  check_random_filters<Policy>(3, 5, stored, [](const table<int>& t, index i, index j) {
    return i < 0 || j < 0 || i >= t.rows || j >= t.cols ? 5 : t(i, j);
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_weight_of_zero_leaves_its_element_out, Policy, policies) {
  const weft::vector<float> x{1, std::numeric_limits<float>::infinity(), 3};
  BOOST_TEST(weft::get(weft::correlate(Policy{}, x, weft::vector<float>{1, 0, 1}, 0), 1) == 4);
}

BOOST_AUTO_TEST_CASE(bytes_are_summed_in_the_type_of_the_weights) {
  const weft::vector<std::uint8_t> x{200, 200};
  CHECK_ELEMENTS(weft::correlate(x, weft::vector<float>{1, 1, 0.5}, -1), {299, 399.5});
  BOOST_CHECK_EXCEPTION(static_cast<void>(weft::correlate(x, weft::vector<float>(), 0)), weft::shape_error,
                        says("must be a weight"));
}

}  // namespace

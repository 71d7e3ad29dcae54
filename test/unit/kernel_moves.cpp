// The views that move elements about, as the kernels read them in patches, against plain loops.
#include <limits>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::all;
using weft::index;
namespace views = weft::views;

/// Checks a view as the elementwise kernel copies it to memory at random strides.
template <class View, class F>
void check_copy(random_source& random, const View& from, const F& element) {
  const auto expected = tabulate(from.rows(), from.cols(), element);
  scattered<int> out(random, tabulate(from.rows(), from.cols(), [](index, index) { return 0; }), -1);
  weft::copy(weft::custom, from, out.view());
  BOOST_TEST_REQUIRE(out.holds(expected));
}

template <class Check>
void on_random_matrices(std::uint64_t seed, const Check& check) {
  random_source random(seed);
  for (index trial = 0; trial < scaled(150, 12); ++trial) {
    const auto t = random_table<int>(random, random.size(scaled(300, 30)), random.size(scaled(1500, 200)), 0, 999);
    scattered<int> m(random, t, -1);
    check(random, t, m.view());
  }
}

BOOST_AUTO_TEST_CASE(shifts_by_any_distance) {
  on_random_matrices(1, [](random_source& random, const table<int>& t, const auto& m) {
    const index di = random.between(-2, 2) * random.size(t.rows);
    const index dj = random.between(-2, 2) * random.size(t.cols);
    const auto wrapped = [](index i, index n) { return (i % n + n) % n; };
    const auto near = [](index i, index n) { return std::clamp<index>(i, 0, n - 1); };
    const auto stencil = views::shift(m, di, dj, weft::wrap) + 3 * views::shift(m + 1, -di, dj, weft::nearest) +
                         5 * views::shift(m, di, -dj, -2) - m;
    check_copy(random, stencil, [&](index i, index j) {
      const bool inside = near(i + di, t.rows) == i + di && near(j - dj, t.cols) == j - dj;
      return t(wrapped(i + di, t.rows), wrapped(j + dj, t.cols)) +
             3 * (t(near(i - di, t.rows), near(j + dj, t.cols)) + 1) + 5 * (inside ? t(i + di, j - dj) : -2) - t(i, j);
    });
  });
  const weft::vector<int> v{1, 2, 3};
  CHECK_ELEMENTS(views::shift(v, std::numeric_limits<index>::min(), weft::wrap), {2, 3, 1});
  CHECK_ELEMENTS(views::shift(v, std::numeric_limits<index>::max(), weft::nearest), {3, 3, 3});
  BOOST_TEST(views::shift(weft::vector<int>(), 1, weft::wrap).size() == 0);
}

BOOST_AUTO_TEST_CASE(stacks_and_slices_of_them) {
  on_random_matrices(2, [](random_source& random, const table<int>& t, const auto& m) {
    const index cut = random.between(0, t.cols);
    const auto turned = views::hstack(views::slice(m, all, {cut, t.cols}), views::slice(m, all, {0, cut}));
    const auto stack = views::vstack(turned, views::row(m, 0), m);
    const index top = random.between(0, t.rows);
    const index step = random.between(0, 1) == 0 ? 1 : -2;
    const index first = step > 0 ? 0 : t.cols - 1;
    check_copy(
        random, views::slice(stack, {top, stack.rows()}, {first, step > 0 ? t.cols : -1, step}), [&](index i, index j) {
          const index col = first + j * step;
          return top + i < t.rows ? t(top + i, (col + cut) % t.cols) : t(std::max<index>(0, top + i - t.rows - 1), col);
        });
  });
  BOOST_CHECK_EXCEPTION(views::vstack(weft::matrix<int>(2, 3), weft::vector<int>(2)), weft::shape_error,
                        says("as many columns"));
}

BOOST_AUTO_TEST_CASE(gathered_rows_and_taken_elements) {
  on_random_matrices(3, [](random_source& random, const table<int>& t, const auto& m) {
    const auto rows = random_table<int>(random, 1, random.size(50), 0, t.rows - 1);
    check_copy(random, views::gather(m, weft::to_device(rows.values)),
               [&](index i, index j) { return t(rows(0, i), j); });
    const auto along = random_table<int>(random, t.rows, 3, 0, t.cols - 1);
    check_copy(random, views::take(weft::rows(m), along.on_device()),
               [&](index i, index j) { return t(i, along(i, j)); });
    const auto down = random_table<int>(random, 2, t.cols, 0, t.rows - 1);
    check_copy(random, views::take(weft::cols(m), down.on_device()),
               [&](index i, index j) { return t(down(i, j), j); });
  });
}

BOOST_AUTO_TEST_CASE(bad_slices_and_indices_are_refused) {
  const weft::matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  const auto v = views::flatten(m);
  BOOST_CHECK_EXCEPTION(views::slice(v, {0, 6, 0}), weft::value_error, says("the step is 0"));
  BOOST_CHECK_EXCEPTION(views::slice(v, {1, -1}), weft::shape_error, says("nothing is counted from the end"));
  BOOST_CHECK_EXCEPTION(views::slice(m, all, {0, 4}), weft::shape_error, says("the 3 columns"));
  BOOST_CHECK_THROW(views::slice(v, {6, 0, -1}), weft::shape_error);
  BOOST_TEST(views::slice(v, {4, 2}).size() == 0);
  BOOST_TEST(views::reverse(weft::vector<int>()).size() == 0);
  CHECK_ELEMENTS(views::slice(v, {5, -1, std::numeric_limits<index>::min()}), {6});

  CHECK_ELEMENTS(views::take(weft::cols(m), weft::vector<int>{1, 0, 1}), {4, 2, 6});
  CHECK_ELEMENTS(views::gather(v, weft::matrix<int>{{5, 0}, {1, 1}}), {6, 1, 2, 2});
  BOOST_CHECK_THROW(views::take(weft::rows(m), weft::vector<int>(3)), weft::shape_error);
  BOOST_CHECK_EXCEPTION(weft::to_host(views::take(weft::rows(m), weft::vector<int>{0, 3})), weft::value_error,
                        says("take: index 3 at position 1 is outside the 3"));
}

}  // namespace

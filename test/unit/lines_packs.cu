// The kernels move 16 bytes at a time, whatever the type. Here rows start and end at every place within those.
#include <functional>

#include "lines.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;
using weft::to_host;
namespace views = weft::views;

template <class T>
table<T> any_values(random_source& random, index rows, index cols) {
  return tabulate(rows, cols, [&](index, index) { return static_cast<T>(random.bits()); });
}

using summed_types = boost::mpl::list<std::uint8_t, std::uint16_t>;

BOOST_AUTO_TEST_CASE_TEMPLATE(operands_need_not_be_aligned_alike, T, summed_types) {
  random_source random(7);
  for (const index cols : {1, 3, 4, 16, 20, 67, 131, 256, 1000, 1001, on_gpu ? 20001 : 2101}) {
    const auto x = any_values<T>(random, cols > 1001 ? 3 : (cols < 200 ? 150 : scaled(300, 35)), cols);
    const auto y = any_values<T>(random, x.rows, cols);
    const auto expect = [&](auto f) {
      return tabulate(x.rows, cols, [&](index i, index j) { return static_cast<T>(f(i, j)); });
    };
    scattered<T> left(random, x, 0);
    scattered<T> right(random, y, 0);
    scattered<T> spaced(random, x, 77);
    weft::matrix<T> dense(x.rows, cols);
    BOOST_TEST_CONTEXT(x.rows << "x" << cols) {
      weft::copy(weft::custom, views::outer(views::col(left.view(), 0), views::row(right.view(), 0), std::plus{}),
                 dense);
      BOOST_TEST(same(to_host(dense), expect([&](index i, index j) { return x(i, 0) + y(0, j); }).values));
      const auto sums = views::zip_transform(std::plus{}, left.view(), right.view());
      weft::copy(weft::custom, sums, spaced.view());
      BOOST_TEST(spaced.holds(expect([&](index i, index j) { return x(i, j) + y(i, j); })));
    }
  }
}

using moved_types = boost::mpl::list<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;

BOOST_AUTO_TEST_CASE_TEMPLATE(ragged_rows_copy_and_transpose_and_spare_their_neighbours, T, moved_types) {
  random_source random(sizeof(T));
  for (int trial = 0; trial < scaled(90, 9); ++trial) {
    const index rows = random.between(17, on_gpu && !slow() ? 900 : 300) * (trial % 3 == 0 ? 4 : 1);
    const index cols = trial % 3 == 0 ? random.between(2, 9) : random.between(17, on_gpu ? 700 : 70);
    const index skip = random.between(0, 33);
    const index spare = random.between(0, 2);
    const auto all = any_values<T>(random, rows, skip + cols);
    const auto memory = all.on_device();
    const auto part = views::submatrix(memory, 0, skip, rows, cols);
    const auto check = [&](const auto& from, auto element) {
      weft::matrix<T> frame(from.rows(), spare + from.cols() + spare, 77);
      weft::copy(weft::custom, from, views::submatrix(frame, 0, spare, from.rows(), from.cols()));
      const auto expected = tabulate(frame.rows(), frame.cols(), [&](index i, index j) {
        return j < spare || j >= spare + from.cols() ? T{77} : element(i, j - spare);
      });
      BOOST_TEST(same(to_host(frame), expected.values), from.rows() << "x" << from.cols());
    };
    check(part, [&](index i, index j) { return all(i, skip + j); });
    check(views::transpose(part), [&](index j, index i) { return all(i, skip + j); });
  }
}

/// Notes any call that is given a result in place of an operand. Only results are odd.
struct spots_results {
  int* spotted;

  WEFT_HOST_DEVICE int operator()(int own, int x, int y) const {
    if (own % 2 != 0) *spotted = 1;
    return own + x + y + 1;
  }
};

BOOST_AUTO_TEST_CASE(a_functor_never_sees_its_own_results_when_ragged_rows_are_updated_in_place) {
  const index cols = scaled(20001, 101);
  weft::matrix<int> own(70, cols, 2);
  const weft::matrix<int> other(cols, 70, 4);
  weft::vector<int> spotted(1);
  const auto turned = views::transpose(other);
  weft::copy(weft::custom, views::zip_transform(spots_results{spotted.data()}, own, turned, turned), own);
  CHECK_ELEMENTS(spotted, {0});
  BOOST_TEST(same(to_host(own), std::vector<int>(static_cast<std::size_t>(own.size()), 11)));
}

BOOST_AUTO_TEST_CASE(signed_bytes_are_folded_a_word_at_a_time) {
  const auto draw = [](random_source& random) { return static_cast<std::int8_t>(random.bits()); };
  on_shapes({{70, 4}, {9, 136}, {scaled(300, 33), 301}}, draw, [](const auto& t, auto& x) {
    BOOST_TEST(same(to_host(weft::reduce(weft::custom, x.lines())), running(folds::total, t, index{}, std::plus{})));
    BOOST_TEST(same(to_host(weft::argmin(weft::custom, x.lines())), stable_positions(t, 1, std::less{})));
    BOOST_TEST(same(to_host(weft::argmax(weft::custom, x.lines())), stable_positions(t, 1, std::greater{})));
    BOOST_TEST(near(to_host(weft::variance(weft::custom, x.lines())), variances(t), 1e-9));
  });
  CHECK_ELEMENTS(weft::variance(weft::custom, weft::cols(weft::matrix<std::int8_t>(1001, 3, -127))), {0, 0, 0});
}

}  // namespace

// The `cpu` back end's own loops, at sizes that cross their blocks, sections and threads.
#include <omp.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;
namespace views = weft::views;

constexpr std::pair<index, index> shapes[] = {{1, 1},    {1, 70001}, {70001, 1}, {3, 9000},  {9000, 3}, {1100, 31},
                                              {300, 32}, {40, 65},   {70, 2100}, {2100, 70}, {9, 40000}};

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

template <class T>
std::vector<T> line_of(const table<T>& x, index i) {
  return {x.values.begin() + i * x.cols, x.values.begin() + (i + 1) * x.cols};
}

/// `f` of each row.
template <class T, class F>
auto of_lines(const table<T>& x, F f) {
  return tabulate(1, x.rows, [&](index, index i) { return f(line_of(x, i)); }).values;
}

/// Both zeros, which tie, and in some lines NaNs that differ in their bits.
table<float> ties_and_nans(random_source& random, index rows, index cols, float sign) {
  return tabulate(rows, cols, [&](index i, index) {
    if (i % 3 == 1 && random.between(0, cols / 3) == 0) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(random.bits()) | 0x7fc00000);
    }
    if (random.between(0, cols / 4) == 0) return random.between(0, 1) == 0 ? 0.0F : -0.0F;
    return sign * static_cast<float>(random.between(1, 1000));
  });
}

bool ranks_below(float a, float b) { return !std::isnan(a) && (std::isnan(b) || a < b); }

index first_extreme(const std::vector<float>& x, bool greatest) {
  const auto nan = std::ranges::find_if(x, [](float v) { return std::isnan(v); });
  return (nan != x.end() ? nan : (greatest ? std::ranges::max_element(x) : std::ranges::min_element(x))) - x.begin();
}

/// Runs `f` on `count` threads.
template <class F>
auto on_threads(int count, F f) {
  const int before = omp_get_max_threads();
  omp_set_num_threads(count);
  auto result = f();
  omp_set_num_threads(before);
  return result;
}

BOOST_AUTO_TEST_CASE(extremes_are_the_first_of_their_ties_and_the_first_nan) {
  random_source random(1);
  for (const auto& [rows, cols] : shapes) {
    BOOST_TEST_INFO_SCOPE(rows << " x " << cols);
    for (const bool greatest : {false, true}) {
      const auto x = ties_and_nans(random, rows, cols, greatest ? -1 : 1);
      scattered<float> memory(random, x, 0);
      const auto m = memory.view();
      const auto places = of_lines(x, [&](const auto& line) { return first_extreme(line, greatest); });
      const auto values = tabulate(1, rows, [&](index, index i) { return x(i, places[i]); }).values;
      BOOST_CHECK(weft::to_host(greatest ? weft::argmax(weft::rows(m)) : weft::argmin(weft::rows(m))) == places);
      BOOST_CHECK(same_bits(weft::to_host(greatest ? weft::max(weft::rows(m)) : weft::min(weft::rows(m))), values));
      const index place = first_extreme(x.values, greatest);
      BOOST_TEST((greatest ? weft::argmax(m) : weft::argmin(m)) == place);
      BOOST_CHECK(same_bits<float>({greatest ? weft::max(m) : weft::min(m)}, {x.values[place]}));
    }
  }
}

BOOST_AUTO_TEST_CASE(folds_and_scans_keep_their_order) {
  random_source random(2);
  const affine init{3, 5};
  for (const auto& [rows, cols] : shapes) {
    BOOST_TEST_INFO_SCOPE(rows << " x " << cols);
    const auto x = tabulate(rows, cols, [&](index, index) { return random_affine(random); });
    scattered<affine> memory(random, x, init);
    const auto m = memory.view();
    const auto fold = [&](const auto& line) { return std::accumulate(line.begin(), line.end(), init, then{}); };
    BOOST_CHECK(weft::to_host(weft::reduce(weft::rows(m), init, then{})) == of_lines(x, fold));
    BOOST_CHECK(weft::reduce(m, init, then{}) == fold(x.values));

    auto scanned = x;
    for (auto line = scanned.values.begin(); line != scanned.values.end(); line += cols) {
      std::exclusive_scan(line, line + cols, line, init, then{});
    }
    on_threads(3, [&] { return weft::exclusive_scan(weft::rows(m), m, init, then{}), 0; });
    BOOST_CHECK(memory.holds(scanned));
  }
}

BOOST_AUTO_TEST_CASE(lazy_views_are_read_in_any_layout) {
  random_source random(3);
  for (const auto& [rows, cols] : shapes) {
    BOOST_TEST_INFO_SCOPE(rows << " x " << cols);
    const auto x = random_table<int>(random, cols + 1, rows, -99, 99);
    const auto v = random_table<int>(random, 1, cols, -99, 99);
    scattered<int> memory(random, x, 0);
    const weft::vector<int> row = weft::to_device(v.values);
    const auto lazy =
        views::submatrix(views::transpose(2 * memory.view()), 0, 1, rows, cols) - views::repeat_rows(row, rows);
    const auto expected = tabulate(rows, cols, [&](index i, index j) { return 2 * x(j + 1, i) - v(0, j); });
    scattered<int> out(random, tabulate(rows, cols, [](index, index) { return 0; }), -1);
    weft::copy(lazy, out.view());
    BOOST_CHECK(out.holds(expected));

    const auto rare = [](int n) { return n > 250; };
    const auto flags = views::transform(lazy, rare);
    const auto count = [&](const auto& line) { return std::ranges::count_if(line, rare); };
    const auto find = [&](const auto& line) {
      return (std::ranges::find_if(line, rare) - line.begin()) % std::ssize(line);
    };
    BOOST_CHECK(weft::to_host(weft::reduce(weft::rows(flags))) == of_lines(expected, count));
    BOOST_CHECK(weft::to_host(weft::argmax(weft::rows(flags))) == of_lines(expected, find));
    BOOST_TEST(weft::reduce(flags) == count(expected.values));
    BOOST_TEST(weft::argmax(flags) == find(expected.values));
  }
}

BOOST_AUTO_TEST_CASE(a_matrix_times_a_vector_on_either_side) {
  random_source random(4);
  for (const auto& [rows, cols] : shapes) {
    BOOST_TEST_INFO_SCOPE(rows << " x " << cols);
    const auto x = random_table<float>(random, rows, cols, -9, 9);
    const auto v = random_table<float>(random, cols, 1, -9, 9);
    scattered<float> m(random, x, 0);
    scattered<float> column(random, v, 0);
    const auto expected = of_lines(
        x, [&](const auto& line) { return std::inner_product(line.begin(), line.end(), v.values.begin(), 0.0F); });
    BOOST_CHECK(weft::to_host(weft::matmul(m.view(), column.view())) == expected);
    BOOST_CHECK(weft::to_host(weft::matmul(views::transpose(column.view()), views::transpose(m.view()))) == expected);
  }
}

BOOST_AUTO_TEST_CASE(float_sums_are_accurate_and_the_same_on_any_number_of_threads) {
  random_source random(5);
  for (const auto& [rows, cols] : {std::pair<index, index>{1, 300000}, {3, 100000}, {40, 9000}}) {
    BOOST_TEST_INFO_SCOPE(rows << " x " << cols);
    const auto x =
        tabulate(rows, cols, [&](index i, index) { return i == 1 ? 0.1F : static_cast<float>(random.real(0, 1)); });
    const auto truth = of_lines(x, [](const auto& line) { return std::accumulate(line.begin(), line.end(), 0.0); });
    weft::matrix<float> by_rows = x.on_device();
    weft::matrix<float> by_cols = views::transpose(by_rows);
    for (const auto& m : {weft::matrix_view<float>(by_rows.data(), rows, cols),
                          weft::matrix_view<float>(by_cols.data(), rows, cols, 1, rows)}) {
      const auto sums = [&] { return weft::to_host(weft::reduce(weft::rows(m))); };
      const auto scans = [&] { return weft::to_host(weft::inclusive_scan(weft::rows(m / 3.0))); };
      const auto alone = on_threads(1, sums);
      for (index i = 0; i < rows; ++i) BOOST_TEST(std::abs(alone[i] / truth[i] - 1) < 4e-7);
      BOOST_CHECK(same_bits(on_threads(7, sums), alone));
      const auto running = on_threads(1, scans);
      BOOST_CHECK(same_bits(on_threads(7, scans), running));
      BOOST_CHECK(std::is_sorted(running.begin(), running.begin() + cols));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_long_running_sum_of_doubles_does_not_drift) {
  const auto sums = weft::to_host(weft::exclusive_scan(weft::vector<double>(600000, 0.1), 0.0));
  double worst = 0;
  for (index n = 1; n < std::ssize(sums); ++n) {
    worst = std::max(worst, std::abs(sums[n] / (0.1 * static_cast<double>(n)) - 1));
  }
  BOOST_TEST(worst < 1.5e-15);
}

/// Checks sort, argsort and top_k against std::stable_sort.
template <class T, class Below>
void check_sorts(random_source& random, const table<T>& x, Below below) {
  BOOST_TEST_INFO_SCOPE(x.rows << " x " << x.cols << ", " << sizeof(T) << " bytes");
  const auto order_by = [&](auto before) {
    auto order = tabulate(x.rows, x.cols, [](index, index j) { return j; });
    for (index i = 0; i < x.rows; ++i) {
      const T* const line = x.values.data() + i * x.cols;
      index* const first = order.values.data() + i * x.cols;
      std::stable_sort(first, first + x.cols, [&](index a, index b) { return before(line[a], line[b]); });
    }
    return order;
  };
  const auto values_at = [&](const table<index>& order) {
    return tabulate(order.rows, order.cols, [&](index i, index j) { return x(i, order(i, j)); }).values;
  };
  scattered<T> memory(random, x, 0);
  const auto m = memory.view();
  const auto falling = order_by([&](T a, T b) { return below(b, a); });
  for (const index k : {index{1}, x.cols / 300, x.cols / 16, x.cols / 2}) {
    const auto top = weft::top_k(weft::rows(m), k);
    const auto expected = tabulate(x.rows, k, [&](index i, index j) { return falling(i, j); });
    BOOST_CHECK(weft::to_host(top.indices) == expected.values);
    BOOST_CHECK(k == 0 || same_bits(weft::to_host(top.values), values_at(expected)));
  }
  const auto rising = order_by(below);
  BOOST_CHECK(weft::to_host(weft::argsort(weft::rows(m))) == rising.values);
  on_threads(3, [&] { return weft::sort(weft::rows(m)), 0; });
  BOOST_CHECK(same_bits(weft::to_host(m), values_at(rising)));
  weft::sort(weft::rows(m), std::greater{});
  BOOST_CHECK(same_bits(weft::to_host(m), values_at(falling)));
}

BOOST_AUTO_TEST_CASE(sorts_are_stable_and_keep_every_bit) {
  random_source random(6);
  const auto any_size = [&](index, index) { return static_cast<std::int64_t>(random.bits()) >> random.between(0, 63); };
  for (const auto& [rows, cols] : {std::pair<index, index>{900, 3}, {50, 17}, {9, 64}, {9, 65}, {4, 9000}}) {
    check_sorts(random, ties_and_nans(random, rows, cols, -1), ranks_below);
    check_sorts(random, tabulate(rows, cols, any_size), std::less{});
    check_sorts(random, random_table<std::int8_t>(random, rows, cols, -128, 127), std::less{});
  }
  check_sorts(random, tabulate(1, 530000, any_size), std::less{});  // Long enough for threads to share.
}

BOOST_AUTO_TEST_CASE(philox_is_the_same_in_vectors) {
  constexpr std::uint64_t key = 0x0123456789abcdef;
  for (const std::uint64_t first : {0ULL, 0xfffffff3ULL, 0xfedcba9876543210ULL}) {
    weft::detail::philox_block blocks[weft::detail::philox_lanes];
    weft::detail::philox_blocks(key, first, blocks);
    for (std::uint64_t number = first; const auto& block : blocks)
      BOOST_TEST(std::ranges::equal(block.words, weft::detail::philox_at(number++, key).words));
  }
}

BOOST_AUTO_TEST_CASE(an_exception_on_any_thread_reaches_the_caller) {
  weft::vector<int> x(200000);
  weft::fill(weft::vector_view<int>(x.data() + 150000, 1), 1);
  const auto fussy = views::transform(x, [](int n) { return n == 0 ? n : throw std::range_error("one"); });
  on_threads(3, [&] {
    BOOST_CHECK_THROW(weft::copy(fussy, x), std::range_error);
    BOOST_CHECK_THROW(static_cast<void>(weft::max(fussy)), std::range_error);
    BOOST_CHECK_THROW(static_cast<void>(weft::inclusive_scan(fussy)), std::range_error);
    BOOST_CHECK_THROW(static_cast<void>(weft::argsort(fussy)), std::range_error);
    return 0;
  });
}

}  // namespace

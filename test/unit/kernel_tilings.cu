// Every tiling of the product kernel on every back end, whichever shapes would choose it.
#include <algorithm>
#include <set>

#include "products.hpp"

namespace {

using support::scaled;
using namespace weft::detail;

/// Runs one tiling on shapes around its tile: within it, on its edges, and past them.
template <class Tuning, bool Split, class T, class Ring, class Draw, class Step>
void check_tiling(Ring ring, T zero, Draw draw, Step step) {
  constexpr tiling t = Tuning::is;
  support::random_source random(static_cast<std::uint64_t>(t.rows + t.cols + t.depth));
  const auto around = [&](int size, int trial) {
    return trial == 0 ? 2 * size : (trial == 1 ? size + 1 : random.between(1, 2 * size + 3));
  };
  for (int trial = 0; trial < scaled(40, 3); ++trial) {
    const support::product_size size{around(t.rows, trial) / scaled(1, trial == 0 ? 2 : 1), around(t.cols, trial),
                                     around(t.depth, trial) + t.depth};
    const auto element = [&](auto, auto) { return draw(random, trial); };
    const auto a = support::tabulate(size.m, size.k, element);
    const auto b = support::tabulate(size.k, size.n, element);
    const auto before = support::tabulate(size.m, size.n, element);
    support::scattered<T> left(random, a, zero);
    support::scattered<T> right(random, b, zero);
    support::scattered<T> out(random, before, zero);
    const bool adds = trial % 2 == 1;
    const product_job<strided<const T>, strided<const T>, T, Ring> job{to_input(left.view()).access(),
                                                                       to_input(right.view()).access(),
                                                                       out.view().as_view().access(),
                                                                       {size.m, size.n, size.k},
                                                                       adds,
                                                                       ring};
    call caller("test", weft::custom, {});
    if constexpr (Split) {
      multiply_in_sections<Tuning>(caller, job, t.depth);
    } else {
      multiply_whole<Tuning>(caller, job);
    }
    const auto start = [&](auto i, auto j) { return adds ? before(i, j) : zero; };
    BOOST_TEST(out.holds(support::loop_product(a, b, start, step)), Tuning::name << " on " << size);
  }
}

template <class Tuning, class T, bool Split = false>
void check_ordinary() {
  check_tiling<Tuning, Split>(
      weft::plus_times{}, T{0}, [](auto& random, int) { return static_cast<T>(random.between(-99, 99)); },
      [](T s, T a, T b) { return s + a * b; });
}

}  // namespace

BOOST_AUTO_TEST_CASE(tilings_for_words_match_a_loop) {
  check_ordinary<tilings::large, int>();
  check_ordinary<tilings::medium, int>();
  check_ordinary<tilings::small, int>();
  check_ordinary<tilings::tiny, int>();
  check_ordinary<tilings::tall, int>();
  check_ordinary<tilings::wide, int>();
  check_ordinary<tilings::deep, int, true>();
}

BOOST_AUTO_TEST_CASE(tilings_for_larger_values_match_a_loop) {
  check_ordinary<tilings::large_8, double>();
  check_ordinary<tilings::deep_8, double, true>();
  check_ordinary<tilings::small_8, double>();
  check_ordinary<tilings::small_16, double>();
}

BOOST_AUTO_TEST_CASE(a_float_sum_is_compensated_within_one_block) {
  constexpr weft::index k = 20000;
  const weft::matrix<float> a(2, k, 0.1F);
  const weft::matrix<float> b(k, 2, 1);
  weft::matrix<float> c(2, 2);
  call caller("test", weft::custom, {});
  multiply_whole<tilings::tiny>(
      caller, compiled_product<float, float, weft::plus_times>{
                  a.as_view().access(), b.as_view().access(), c.as_view().access(), {2, 2, k}, false, {}});
  BOOST_TEST(std::abs(weft::to_host(c)[3] - 2000) < 0.01);  // One running sum ends at 1999.66.
}

BOOST_AUTO_TEST_CASE(min_plus_is_right_with_its_shortcut_and_without) {
  static constexpr int inf = weft::infinity<int>;
  const auto draw = [](auto& random, int trial) {
    if (random.between(0, 9) > 0) return inf;
    return static_cast<int>(trial % 3 == 1 && random.between(0, 99) == 0 ? 1 << 29 : random.between(-99, 99));
  };
  check_tiling<tilings::large, false>(
      weft::min_plus{}, inf, draw, [](int s, int a, int b) { return a == inf || b == inf ? s : std::min(s, a + b); });
}

BOOST_AUTO_TEST_CASE(tiles_own_each_output_once) {
  for (const weft::index m : {1, 4, 5, 33, 70}) {
    for (const weft::index n : {1, 8, 9, 30}) {
      const tile_order<4, 8> order(m, n);
      std::multiset<std::pair<weft::index, weft::index>> owned;
      for (unsigned number = 0; number < order.count(); ++number) {
        const tile_place tile = order.place(number, m, n);
        for (weft::index i = tile.row + tile.skip_rows; i < std::min(m, tile.row + 4); ++i) {
          for (weft::index j = tile.col + tile.skip_cols; j < std::min(n, tile.col + 8); ++j) owned.emplace(i, j);
        }
      }
      BOOST_TEST(std::ssize(owned) == m * n);
      BOOST_CHECK(std::adjacent_find(owned.begin(), owned.end()) == owned.end());
    }
  }
}

BOOST_AUTO_TEST_CASE(tiles_reach_the_end_of_a_row_of_2_to_the_34) {
  for (const weft::index m : {2, 40}) {
    for (const weft::index n : {(weft::index{1} << 34) + 33, weft::index{1} << 34, weft::index{3} << 33}) {
      const tile_order<32, 32> order(m, n);
      const tile_corner last = order.corner(static_cast<unsigned>(order.count_in(m, n) - 1));
      BOOST_TEST(last.row == (m - 1) / 32 * 32);
      BOOST_TEST(last.col == (n - 1) / 32 * 32);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_estimate_prefers_the_tiling_made_for_a_shape) {
  const auto time = []<class Tiling>(Tiling, product_shape shape, weft::index sections = 1) {
    return estimate<Tiling>(tuning_for(90).tiled, shape, 1, 132, sections);
  };
  BOOST_TEST(time(tilings::large{}, {4096, 4096, 4096}) < time(tilings::medium{}, {4096, 4096, 4096}));
  BOOST_TEST(time(tilings::small{}, {288, 288, 288}) < time(tilings::large{}, {288, 288, 288}));
  BOOST_TEST(time(tilings::tall{}, {65536, 16, 1024}) < time(tilings::medium{}, {65536, 16, 1024}));
  BOOST_TEST(time(tilings::deep{}, {64, 64, 262144}, 512) < time(tilings::tiny{}, {64, 64, 262144}));
}

BOOST_AUTO_TEST_CASE(the_vector_and_direct_kernels_match_a_loop) {
  support::random_source random(13);
  const auto draw = [&](int /*trial*/ = 0) { return static_cast<int>(random.between(-99, 99)); };
  support::check_random_products<std::remove_const_t<decltype(weft::custom)>>(
      random, 21, weft::plus_times{}, 0, draw, draw, [](int s, int a, int b) { return s + a * b; });
}

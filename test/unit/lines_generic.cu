// The row and column algorithms on users' types, operators and comparators, on narrow types, and on lazy views.
#include <cuda/std/complex>
#include <functional>

#include "lines.hpp"
#include "weft/algorithms/min_max.hpp"
#include "weft/algorithms/scan.hpp"
#include "weft/algorithms/softmax.hpp"
#include "weft/algorithms/statistics.hpp"
#include "weft/algorithms/top_k.hpp"
#include "weft/custom/lines/look_back.hpp"
#include "weft/views/generate.hpp"
#include "weft/views/operators.hpp"
#include "weft/views/outer.hpp"
#include "weft/views/reshape.hpp"
#include "weft/views/transpose.hpp"

namespace {

using namespace support;
using weft::index;
using weft::to_host;
namespace views = weft::views;

template <class Draw, class Check>
void on_some_shapes(const Draw& draw, const Check& check) {
  const std::vector<line_shape> few{{272, 4}, {9, 37}, {32, 48}, {2, 2300}};
  on_shapes(on_gpu ? every_kind_of_shape() : few, draw, check);
}

struct keep_left {
  WEFT_HOST_DEVICE index operator()(index left, index /*right*/) const { return left; }
};

/// Twelve bytes, which no access moves at once, and no default constructor.
struct record {
  WEFT_HOST_DEVICE record(int k, int n) : key(k), number(n), check(k ^ n) {}

  int key;
  int number;
  int check;
};

struct by_key {
  WEFT_HOST_DEVICE bool operator()(const record& a, const record& b) const { return a.key < b.key; }
};

/// Not a strict weak order once there is a NaN.
struct plain_less {
  WEFT_HOST_DEVICE bool operator()(float a, float b) const { return a < b; }
};

using pair_of_ints = std::array<int, 2>;

struct add_pairs {
  WEFT_HOST_DEVICE pair_of_ints operator()(pair_of_ints a, pair_of_ints b) const { return {a[0] + b[0], a[1] + b[1]}; }
};

struct three_maps {
  affine first;
  affine second;
  affine third;
};

struct each_then {
  WEFT_HOST_DEVICE three_maps operator()(const three_maps& a, const three_maps& b) const {
    return {then{}(a.first, b.first), then{}(a.second, b.second), then{}(a.third, b.third)};
  }
};

struct square_minus {
  WEFT_HOST_DEVICE int operator()(int x, int y) const { return x * x - y; }
};

std::uint8_t any_byte(random_source& random) { return static_cast<std::uint8_t>(random.bits()); }

BOOST_AUTO_TEST_CASE_TEMPLATE(an_operator_need_not_commute, Policy, policies) {
  on_some_shapes(random_affine, [](const auto& t, auto& x) {
    const affine init(3, 5);
    BOOST_TEST(same(to_host(weft::reduce(Policy{}, x.lines(), init, then{})), running(folds::total, t, init, then{})));
    BOOST_TEST(same(x.by_line(weft::exclusive_scan(Policy{}, x.lines(), init, then{})),
                    running(folds::exclusive, t, init, then{})));
    BOOST_TEST(same(x.by_line(weft::inclusive_scan(Policy{}, x.lines(), then{})),
                    running(folds::inclusive, t, affine(1, 0), then{})));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(keeping_the_left_operand_keeps_the_first, Policy, policies) {
  const weft::vector<index> x = views::iota(5000) + 1;
  BOOST_TEST(same(to_host(weft::inclusive_scan(Policy{}, x, keep_left{})), std::vector<index>(5000, 1)));
}

BOOST_AUTO_TEST_CASE(the_nodes_that_a_scan_looks_back_at_cover_each_earlier_tile_once) {
  for (const int fan_bits : {2, 3, 6}) {
    const weft::detail::tile_tree tree{fan_bits};
    for (const int first : {0, (1 << 27) - 2500}) {
      int wrong = 0;
      for (int tile = first; tile < first + 5000; ++tile) {
        int covered = 0;
        for (int level = tree.levels_before(tile) - 1; level >= 0; --level) {
          for (int which = 0; which < tree.earlier_siblings(tile, level); ++which) {
            const int last = tree.sibling(tile, level, which);
            if (tree.level_ended_by(last) != level || last + 1 - tree.width(level) != covered) ++wrong;
            covered = last + 1;
          }
        }
        if (covered != tile) ++wrong;
      }
      BOOST_TEST(wrong == 0, "with " << fan_bits << " bits, from " << first);
    }
  }
}

// A column of bytes has so few threads that each reads several earlier sums. A wide sum is posted in several words.
BOOST_AUTO_TEST_CASE(long_scans_pass_on_sums_of_any_size) {
  random_source random(6);
  const auto bytes = tabulate(scaled(200, 32), scaled(70001, 2100), [&](index, index) { return any_byte(random); });
  placed_lines x(random, bytes, true, true);
  weft::inclusive_scan(weft::custom, x.lines(), x.view());
  const auto wrapping = [](std::uint8_t a, std::uint8_t b) { return static_cast<std::uint8_t>(a + b); };
  BOOST_TEST(same(x.by_line(x.view()), running(folds::inclusive, bytes, std::uint8_t{}, wrapping)));

  const auto wide = tabulate(2, scaled(100001, on_gpu ? 5200 : 700), [&](index, index) {
    return three_maps{random_affine(random), random_affine(random), random_affine(random)};
  });
  const three_maps init{affine(3, 5), affine(7, 1), affine(1, 0)};
  const auto got = weft::exclusive_scan(weft::custom, weft::rows(wide.on_device()), init, each_then{});
  BOOST_TEST(same(to_host(got), running(folds::exclusive, wide, init, each_then{})));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(structs_sort_stably_by_a_comparator, Policy, policies) {
  const auto draw = [](random_source& random) {
    return record(static_cast<int>(random.between(0, 30)), static_cast<int>(random.bits()));
  };
  on_some_shapes(draw, [](const auto& t, auto& x) {
    const auto first = stable_positions(t, (t.cols + 99) / 100, by_key{});
    const auto top = weft::top_k(Policy{}, x.lines(), (t.cols + 99) / 100, by_key{});
    BOOST_TEST(same(to_host(top.indices), first));
    BOOST_TEST(same(to_host(top.values), elements_at(t, first)));
    weft::sort(Policy{}, x.lines(), by_key{});
    BOOST_TEST(same(x.by_line(x.view()), elements_at(t, stable_positions(t, t.cols, by_key{}))));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(bytes_are_folded_without_overflow, Policy, policies) {
  on_some_shapes(any_byte, [](const auto& t, auto& x) {
    BOOST_TEST(
        same(to_host(weft::reduce(Policy{}, x.lines())), running(folds::total, t, std::uint64_t{}, std::plus{})));
    BOOST_TEST(same(to_host(weft::argmax(Policy{}, x.lines())), stable_positions(t, 1, std::greater{})));
    BOOST_TEST(same(to_host(weft::min(Policy{}, x.lines())), elements_at(t, stable_positions(t, 1, std::less{}))));
    BOOST_TEST(near(to_host(weft::variance(Policy{}, x.lines())), variances(t), 1e-9));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(halves_are_computed_in_float, Policy, policies) {
  on_some_shapes([](random_source& random) { return __half(static_cast<float>(random.between(-3, 3))); },
                 [](const auto& t, auto& x) {
                   const auto exact = tabulate(t.rows, t.cols, [&](index i, index j) { return float{t(i, j)}; });
                   weft::matrix<float> out(x.view().rows(), x.view().cols());
                   weft::softmax(Policy{}, x.lines(), out);
                   BOOST_TEST(near(x.by_line(out), softmaxes(exact), 3e-6));
                 });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(lazy_views_are_fused, Policy, policies) {
  on_some_shapes(
      [](random_source& random) { return static_cast<int>(random.between(-999, 999)); },
      [](const auto& t, auto& x) {
        const auto lazy = x.lines_of(views::zip_transform(square_minus{}, x.view(), x.view()));
        const auto u = tabulate(t.rows, t.cols, [&](index i, index j) { return t(i, j) * (t(i, j) - 1); });
        BOOST_TEST(same(to_host(weft::reduce(Policy{}, lazy)), running(folds::total, u, index{}, std::plus{})));
        BOOST_TEST(
            same(x.by_line(weft::inclusive_scan(Policy{}, lazy)), running(folds::inclusive, u, index{}, std::plus{})));
      });
}

BOOST_AUTO_TEST_CASE(views_that_are_not_strided_are_read_and_written) {
  weft::matrix<int> m{{5, 1, 4}, {2, 6, 3}};
  auto by_columns = views::flatten(views::transpose(m));
  BOOST_TEST(weft::argmin(by_columns) == 2);
  weft::inclusive_scan(weft::vector<int>(6, 1), by_columns);
  CHECK_ELEMENTS(m, {1, 3, 5, 2, 4, 6});
  CHECK_ELEMENTS(weft::top_k(views::iota(100), 2).values, {99, 98});
  using complex = cuda::std::complex<float>;
  BOOST_CHECK(weft::mean(weft::vector<complex>{{1, 2}, {3, 6}}) == complex(2, 4));
}

BOOST_AUTO_TEST_CASE(an_order_that_contradicts_itself_loses_nothing_and_spares_other_lines) {
  random_source random(21);
  for (const index length : {index{8}, index{100}, scaled(70000, 700)}) {
    const auto t = tabulate(3, length, [&](index i, index) {
      return i == 1 && random.between(0, 3) == 0 ? std::numeric_limits<float>::quiet_NaN()
                                                 : static_cast<float>(random.between(0, 999));
    });
    auto order = to_host(weft::argsort(weft::custom, weft::rows(t.on_device()), plain_less{}));
    const auto clean = tabulate(3, length, [&](index i, index j) { return i == 1 ? 0.0F : t(i, j); });
    std::sort(order.begin() + length, order.begin() + 2 * length);
    BOOST_TEST(same(order, stable_positions(clean, length, std::less{})));
  }
}

BOOST_AUTO_TEST_CASE(an_array_may_be_an_init) {
  const weft::vector<pair_of_ints> v(3, pair_of_ints{1, 2});
  BOOST_CHECK(weft::reduce(weft::library, v, pair_of_ints{10, 0}, add_pairs{}) == (pair_of_ints{13, 6}));
}

}  // namespace

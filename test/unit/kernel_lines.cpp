// The compiled row and column algorithms against plain loops, on every kind of shape and layout.
#include <functional>
#include <limits>

#include "lines.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;
using weft::to_host;

// The least work that reaches the kernels for long lines on a GPU, which is all that racecheck has time for.
constexpr line_shape two_tiles{1, 4100};
constexpr line_shape many_tiles{1, 16400};
constexpr line_shape many_tiles_across{33, 270};
constexpr line_shape merged_tiles{1, 8200};
constexpr line_shape chunks{1, 32800};

/// Under racecheck, `custom` gets short lines and the `longer` ones, and the other policies one short line.
template <class Policy, class Draw, class Check>
void on_every_shape(std::vector<line_shape> longer, const Draw& draw, const Check& check) {
  if (!crawling()) return on_shapes(every_kind_of_shape(), draw, check);
  if (Policy::choice != weft::detail::choice::custom) return on_shapes({{1, 40}}, draw, check);
  longer.insert(longer.begin(), {{40, 3}, {5, 70}});
  on_shapes(longer, draw, check);
}

int any_int(random_source& random) { return static_cast<int>(random.bits()); }

/// Few values, so that there are ties; and now and then a -0, or a NaN of either sign.
float awkward_float(random_source& random) {
  const index kind = random.between(0, 150);
  if (kind == 0) return std::bit_cast<float>(0x7fc00000 | static_cast<std::uint32_t>(random.bits()));
  return kind < 3 ? -0.0F : static_cast<float>(random.between(-40, 40));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sums_are_exact_and_wide, Policy, policies) {
  on_every_shape<Policy>({many_tiles}, any_int, [](const auto& t, auto& x) {
    BOOST_TEST(same(to_host(weft::reduce(Policy{}, x.lines(), 7)), running(folds::total, t, index{7}, std::plus{})));
    BOOST_TEST(weft::reduce(Policy{}, x.view()) == std::accumulate(t.values.begin(), t.values.end(), index{0}));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(extremes_are_the_first_of_their_kind, Policy, policies) {
  on_every_shape<Policy>(
      {two_tiles}, [](auto& random) { return random.between(0, 999) * 5000000000; },
      [](const auto& t, auto& x) {
        const auto greatest = stable_positions(t, 1, std::greater{});
        BOOST_TEST(same(to_host(weft::argmin(Policy{}, x.lines())), stable_positions(t, 1, std::less{})));
        BOOST_TEST(same(to_host(weft::max(Policy{}, x.lines())), elements_at(t, greatest)));
        const auto all = to_host(x.view());
        BOOST_TEST(weft::argmax(Policy{}, x.view()) == std::ranges::max_element(all) - all.begin());
      });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_first_nan_is_the_minimum, Policy, policies) {
  on_every_shape<Policy>({}, awkward_float, [](const auto& t, auto& x) {
    const auto least = stable_positions(t, 1, [](float a, float b) { return nan_last(-b, -a); });
    BOOST_TEST(same(to_host(weft::argmin(Policy{}, x.lines())), least));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_large_mean_costs_the_variance_nothing, Policy, policies) {
  on_every_shape<Policy>(
      {two_tiles}, [](auto& random) { return static_cast<float>(1e6 + random.real(-1, 1)); },
      [](const auto& t, auto& x) {
        BOOST_TEST(near(to_host(weft::variance(Policy{}, x.lines())), variances(t), 1e-5));
      });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(scans_are_running_folds, Policy, policies) {
  on_every_shape<Policy>({two_tiles, many_tiles_across}, any_int, [](const auto& t, auto& x) {
    const auto wide = weft::exclusive_scan(Policy{}, x.lines(), 7);
    BOOST_TEST(same(x.by_line(wide), running(folds::exclusive, t, index{7}, std::plus{})));
    weft::inclusive_scan(Policy{}, x.lines(), x.view());
    const auto wrapping = [](int a, int b) { return static_cast<int>(index{a} + b); };
    BOOST_TEST(same(x.by_line(x.view()), running(folds::inclusive, t, 0, wrapping)));
  });
}

BOOST_AUTO_TEST_CASE(a_long_float_scan_does_not_drift_and_repeats_to_the_bit) {
  random_source random(7);
  const auto t = tabulate(1, on_gpu ? scaled(1 << 23, 80000, many_tiles.length) : 5000,
                          [&](index, index) { return static_cast<float>(random.real(1, 2)); });
  const auto x = t.on_device();
  const auto first = to_host(weft::inclusive_scan(weft::custom, weft::rows(x)));
  BOOST_TEST(near(first, running(folds::inclusive, t, 0.0, std::plus{}), 1e-6));
  for (index run = 0; run < scaled(20, 1); ++run) {
    BOOST_TEST(same(to_host(weft::inclusive_scan(weft::custom, weft::rows(x))), first));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(softmax_does_not_overflow, Policy, policies) {
  on_every_shape<Policy>(
      {two_tiles, many_tiles}, [](auto& random) { return static_cast<float>(random.real(990, 1010)); },
      [](const auto& t, auto& x) {
        weft::softmax(Policy{}, x.lines(), x.view());
        BOOST_TEST(near(x.by_line(x.view()), softmaxes(t), 3e-6));
      });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sorts_are_stable_to_the_bit, Policy, policies) {
  bool descending = false;
  on_every_shape<Policy>({merged_tiles}, awkward_float, [&](const auto& t, auto& x) {
    descending = t.cols % 2 == 0 && !descending;
    const auto order =
        stable_positions(t, t.cols, [&](float a, float b) { return descending ? nan_last(b, a) : nan_last(a, b); });
    const auto check = [&](auto comp) {
      BOOST_TEST(same(x.by_line(weft::argsort(Policy{}, x.lines(), comp)), order));
      weft::sort(Policy{}, x.lines(), comp);
      BOOST_TEST(same(x.by_line(x.view()), elements_at(t, order)));
    };
    descending ? check(std::greater{}) : check(std::less{});
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(top_k_is_the_start_of_a_stable_sort, Policy, policies) {
  random_source sizes(5);
  on_every_shape<Policy>({chunks}, awkward_float, [&](const auto& t, auto& x) {
    const index k = sizes.size(sizes.between(0, 3) == 0 && !crawling() ? t.cols : std::min<index>(t.cols, 20));
    const auto order = stable_positions(t, k, [](float a, float b) { return nan_last(b, a); });
    const auto [values, indices] = weft::top_k(Policy{}, x.lines(), k);
    BOOST_TEST(same(to_host(indices), order), "k is " << k);
    BOOST_TEST(same(to_host(values), elements_at(t, order)));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_transposing_copy_moves_every_element, Policy, policies) {
  const auto check = [](const auto& t, auto& x) {
    using value = typename decltype(t.values)::value_type;
    const auto from = x.view();
    weft::matrix<value> to(from.cols(), from.rows());
    weft::copy(Policy{}, weft::views::transpose(from), to);
    const table<value> given{from.rows(), from.cols(), to_host(from)};
    BOOST_TEST(same(to_host(to), tabulate(to.rows(), to.cols(), [&](index i, index j) { return given(j, i); }).values));
  };
  on_every_shape<Policy>({}, any_int, check);
  on_every_shape<Policy>({}, [](auto& random) { return static_cast<std::uint8_t>(random.bits()); }, check);
}

}  // namespace

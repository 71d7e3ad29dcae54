// The algorithms on segments, against plain loops.
#include <algorithm>
#include <bit>

#include "ragged.hpp"

namespace {

using namespace support;
using weft::index;
using weft::segments;
using weft::to_device;
using weft::to_host;
namespace views = weft::views;

/// Enough for two levels of the tree that joins tiles.
index many() { return scaled(9'000'000, on_gpu ? 40'000 : 7000); }

/// Calls `check(random, offsets, elements)` on each kind of lengths.
template <class Check>
void for_each_kind(std::uint64_t seed, index most, const Check& check) {
  random_source random(seed);
  for (const lengths kind : all_lengths) {
    const index elements = kind == lengths::one_line || kind == lengths::skewed ? most : most / 9;
    BOOST_TEST_INFO_SCOPE("lengths of kind " << static_cast<int>(kind));
    check(random, random_offsets(random, kind, elements), elements);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(folds_keep_their_order, Policy, policies) {
  for_each_kind(1, many(), [](random_source& random, const std::vector<index>& offsets, index elements) {
    const auto maps = random_maps(random, elements);
    const std::uint64_t init = maps[0];
    const auto expected =
        of_each_line(maps, offsets, [&](auto i, auto j) { return std::accumulate(i, j, init, compose{}); });
    BOOST_CHECK(to_host(weft::reduce(Policy{}, segments(to_device(maps), to_device(offsets)), init, compose{})) ==
                expected);
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(statistics_and_positions, Policy, policies) {
  for_each_kind(2, many() / 4, [](random_source& random, const std::vector<index>& offsets, index elements) {
    const auto x = random_table<float>(random, 1, elements, 1000, 1040).values;
    const auto lines = segments(to_device(x), views::cast<int>(to_device(offsets)));
    BOOST_CHECK(are_near(to_host(weft::mean(Policy{}, lines)),
                         of_each_line(x, offsets, [](auto i, auto j) { return mean_of(i, j); }), 2e-6));
    BOOST_CHECK(are_near(to_host(weft::variance(Policy{}, lines, 1)),
                         of_each_line(x, offsets, [](auto i, auto j) { return variance_of(i, j, 1); }), 2e-6));
    BOOST_CHECK(to_host(weft::argmax(Policy{}, lines)) ==
                of_each_line(x, offsets, [](auto i, auto j) { return i == j ? -1 : std::max_element(i, j) - i; }));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(segments_of_rows, Policy, policies) {
  index cols = 0;
  for_each_kind(3, scaled(200'000, 1500), [&](random_source& random, const std::vector<index>& offsets, index rows) {
    cols = std::array<index, 5>{2, 64, 9, 3, 13}[cols == 0 ? 0 : random.between(0, 4)];
    const auto maps = random_maps(random, rows * cols);
    const table<std::uint64_t> x{rows, cols, maps};
    const std::uint64_t identity = std::uint64_t{1} << 32;
    const auto expected = tabulate(std::ssize(offsets) - 1, cols, [&](index line, index col) {
      std::uint64_t total = identity;
      for (index i = offsets[line]; i < offsets[line + 1]; ++i) total = compose{}(total, x(i, col));
      return total;
    });
    scattered<std::uint64_t> in(random, x, 0);
    scattered<std::uint64_t> out(random, tabulate(expected.rows, cols, [](index, index) { return std::uint64_t{5}; }),
                                 7);
    weft::reduce(Policy{}, segments(in.view(), to_device(offsets)), out.view(), identity, compose{});
    BOOST_CHECK(out.holds(expected));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(scans_keep_their_order_and_leave_the_rest, Policy, policies) {
  bool exclusive = false;
  for_each_kind(4, many(), [&](random_source& random, const std::vector<index>& offsets, index elements) {
    const auto maps = random_maps(random, elements);
    auto x = to_device(maps);
    exclusive = !exclusive;
    if (exclusive) {
      weft::exclusive_scan(Policy{}, segments(x, to_device(offsets)), x, maps[0], compose{});
    } else {
      weft::inclusive_scan(Policy{}, segments(x, to_device(offsets)), x, compose{});
    }
    BOOST_CHECK(to_host(x) == with_each_line(maps, offsets, [&](auto i, auto j) {
                  exclusive ? std::exclusive_scan(i, j, i, maps[0], compose{}) : std::partial_sum(i, j, i, compose{});
                }));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_running_sum_moves_only_the_way_of_each_element, Policy, policies) {
  for_each_kind(5, many(), [](random_source& random, const std::vector<index>& offsets, index elements) {
    // Long stretches that are too small to count, among elements whose sums round.
    std::vector<double> x(elements);
    for (index n = 0; n < elements; ++n)
      x[n] = random.real(0, 1) * (n / 700 % 2 == 0 ? 1 : 1e-17 * static_cast<double>(n % 3 - 1));
    const auto sums = to_host(weft::inclusive_scan(Policy{}, segments(to_device(x), to_device(offsets))));
    index wrong = 0;
    for (std::size_t line = 0; line + 1 < offsets.size(); ++line) {
      long double exact = 0;
      for (index n = offsets[line]; n < offsets[line + 1]; ++n) {
        const double step = n == offsets[line] ? sums[n] : sums[n] - sums[n - 1];
        exact += x[n];
        if ((step > 0 && x[n] <= 0) || (step < 0 && x[n] >= 0) || std::abs(sums[n] - exact) > 1e-13 * (1 + exact))
          ++wrong;
      }
    }
    BOOST_TEST(wrong == 0);
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(softmax_of_each_segment, Policy, policies) {
  for_each_kind(6, many() / 4, [](random_source& random, const std::vector<index>& offsets, index elements) {
    const auto x = random_table<double>(random, 1, elements, 900, 910).values;
    auto expected = with_each_line(x, offsets, [](auto i, auto j) {
      std::transform(i, j, i, [](double y) { return std::exp(y - 900); });
      std::transform(i, j, i, [total = std::accumulate(i, j, 0.0)](double y) { return y / total; });
    });
    std::fill_n(expected.begin(), offsets.front(), 0);
    std::fill(expected.begin() + offsets.back(), expected.end(), 0);
    const auto lines = segments(views::cast<float>(to_device(x)), to_device(offsets));
    BOOST_CHECK(are_near(to_host(weft::softmax(Policy{}, lines)), expected, 1e-5));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sorts_are_stable_either_way, Policy, policies) {
  bool falls = true;
  for_each_kind(
      7, scaled(2'000'000, on_gpu ? 40'000 : 1500),
      [&](random_source& random, const std::vector<index>& offsets, index elements) {
        const auto x = random_table<float>(random, 1, elements, 0, elements / 8).values;
        falls = !falls;
        const auto precedes = [&](float a, float b) { return falls ? b < a : a < b; };
        std::vector<index> positions(elements);
        for (std::size_t line = 0; line + 1 < offsets.size(); ++line) {
          const auto first = positions.begin() + offsets[line];
          const auto last = positions.begin() + offsets[line + 1];
          std::iota(first, last, 0);
          std::stable_sort(first, last,
                           [&](index i, index j) { return precedes(x[offsets[line] + i], x[offsets[line] + j]); });
        }
        auto sorted = to_device(x);
        const auto lines = segments(sorted, to_device(offsets));
        BOOST_CHECK(to_host(falls ? weft::argsort(Policy{}, lines, std::greater{}) : weft::argsort(Policy{}, lines)) ==
                    positions);
        falls ? weft::sort(Policy{}, lines, std::greater{}) : weft::sort(Policy{}, lines);
        BOOST_CHECK(to_host(sorted) == with_each_line(x, offsets, [&](auto i, auto j) { std::sort(i, j, precedes); }));
      });
}

WEFT_FUNCTOR(plain_less, (float a, float b) { return a < b; });

BOOST_AUTO_TEST_CASE(an_order_that_contradicts_itself_loses_no_element) {
  random_source random(8);
  const index elements = scaled(300'000, on_gpu ? 20'000 : 600);
  auto x = random_table<float>(random, 1, elements, 0, 99).values;
  std::ranges::replace_if(x, [](float y) { return y < 20; }, NAN);
  const std::vector<index> offsets{0, 7, elements / 3, elements};
  auto sorted = to_device(x);
  weft::sort(weft::custom, segments(sorted, to_device(offsets)), plain_less{});
  const auto by_bits = [&](const std::vector<float>& values) {
    std::vector<unsigned> bits(values.size());
    std::ranges::transform(values, bits.begin(), [](float y) { return std::bit_cast<unsigned>(y); });
    return with_each_line(bits, offsets, [](auto i, auto j) { std::sort(i, j); });
  };
  BOOST_CHECK(by_bits(to_host(sorted)) == by_bits(x));
}

BOOST_AUTO_TEST_CASE(empty_lines_and_no_lines) {
  const weft::vector<int> x{3, 1, 2};
  const weft::vector<int> offsets{0, 0, 3};
  CHECK_ELEMENTS(weft::reduce(segments(x, offsets), 7), {7, 13});
  CHECK_ELEMENTS(weft::argmin(segments(x, offsets)), {-1, 1});
  CHECK_ELEMENTS(weft::min(segments(x, offsets)), {weft::infinity<int>, 1});
  CHECK_ELEMENTS(weft::isnan(weft::mean(segments(x, offsets))), {true, false});
  CHECK_ELEMENTS(weft::reduce(segments(weft::vector<int>(), views::slice(offsets, {0, 2}))), {0});
  BOOST_TEST(weft::reduce(segments(x, views::slice(offsets, {0, 1}))).empty());
  CHECK_ELEMENTS(weft::inclusive_scan(segments(x, views::slice(offsets, {0, 1}))), {0, 0, 0});
  BOOST_CHECK_THROW(segments(x, weft::vector<int>()), weft::shape_error);
}

BOOST_AUTO_TEST_CASE(outputs_may_overlap_the_elements_and_the_offsets) {
  weft::vector<index> x{0, 1, 3, 4};
  weft::reduce(segments(x, x), views::slice(x, {1, 4}));
  CHECK_ELEMENTS(x, {0, 0, 4, 4});
  weft::inclusive_scan(segments(x, x), x);
  CHECK_ELEMENTS(x, {0, 0, 4, 8});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(bad_offsets_are_an_error_and_nothing_is_written, Policy, policies) {
  weft::vector<float> x{3, 1, 2};
  const auto refuses = [&](const weft::vector<index>& offsets, const char* message) {
    BOOST_CHECK_EXCEPTION(static_cast<void>(weft::reduce(Policy{}, segments(x, offsets))), weft::value_error,
                          says(message));
    weft::sort(Policy{}, segments(x, offsets));
    BOOST_CHECK_EXCEPTION(weft::synchronize(), weft::value_error, says(message));
    weft::mean(Policy{}, segments(views::cast<double>(x), offsets), views::slice(x, {0, offsets.size() - 1}));
    BOOST_CHECK_THROW(weft::synchronize(), weft::value_error);
    CHECK_ELEMENTS(x, {3, 1, 2});
  };
  refuses({0, 2, 1, 3}, "offset 1 at position 2 falls below the 2");
  refuses({0, 4}, "offset 4 at position 1 is outside the 3 elements");
  refuses({std::numeric_limits<index>::min(), 3}, "at position 0 is outside");
}

}  // namespace

// groups, bincount and scatter, against plain loops.
#include "ragged.hpp"

namespace {

using namespace support;
using weft::groups;
using weft::index;
using weft::to_device;
using weft::to_host;
namespace views = weft::views;

/// Some keys are far more frequent than others, and some never occur.
std::vector<index> random_keys(random_source& random, index length, index count) {
  std::vector<index> keys(length);
  for (index& key : keys) key = (random.size(count) - 1) / 2 * 2 * 7919 % count;
  return keys;
}

/// The elements in the order of their keys, and where each key starts.
template <class T>
std::pair<std::vector<T>, std::vector<index>> by_keys(const std::vector<T>& x, const std::vector<index>& keys,
                                                      index count) {
  std::vector<index> offsets(count + 1);
  for (const index key : keys) ++offsets[key + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<T> sorted(x.size());
  std::vector<index> next = offsets;
  for (std::size_t n = 0; n < x.size(); ++n) sorted[next[keys[n]]++] = x[n];
  return {sorted, offsets};
}

std::vector<index> counts_of_keys() { return {1, 7, scaled(1000, 8), scaled(70'000, on_gpu ? 2000 : 300)}; }

BOOST_AUTO_TEST_CASE_TEMPLATE(groups_keep_their_order, Policy, policies) {
  random_source random(1);
  for (const index count : counts_of_keys()) {
    const index length = scaled(3'000'001, on_gpu ? 5001 : 401);
    const auto keys = random_keys(random, length, count);
    const auto maps = random_maps(random, length);
    const auto [sorted, offsets] = by_keys(maps, keys, count);
    BOOST_CHECK(
        to_host(weft::reduce(Policy{}, groups(to_device(maps), to_device(keys), count), maps[0], compose{})) ==
        of_each_line(sorted, offsets, [&](auto i, auto j) { return std::accumulate(i, j, maps[0], compose{}); }));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(statistics_and_positions_of_a_view, Policy, policies) {
  random_source random(2);
  for (const index count : {index{7}, scaled(5000, on_gpu ? 2000 : 60)}) {
    const index length = scaled(1'000'000, on_gpu ? 5001 : 301);
    const auto keys = random_keys(random, length, count);
    const auto x = random_table<float>(random, 1, length, 1000, 1040).values;
    const auto [sorted, offsets] = by_keys(x, keys, count);
    const auto lines = groups(to_device(x) * 1, views::cast<std::uint16_t>(to_device(keys)), count);
    BOOST_CHECK(are_near(to_host(weft::mean(Policy{}, lines)),
                         of_each_line(sorted, offsets, [](auto i, auto j) { return mean_of(i, j); }), 2e-6));
    BOOST_CHECK(are_near(to_host(weft::variance(Policy{}, lines)),
                         of_each_line(sorted, offsets, [](auto i, auto j) { return variance_of(i, j, 0); }), 2e-6));
    std::vector<index> least(count, -1);
    for (index n = 0; n < length; ++n) {
      if (least[keys[n]] < 0 || x[n] < x[least[keys[n]]]) least[keys[n]] = n;
    }
    BOOST_CHECK(to_host(weft::argmin(Policy{}, lines)) == least);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(groups_of_rows, Policy, policies) {
  random_source random(3);
  for (const index cols : {3, 33}) {
    const index count = random.between(2, 50);
    const auto x = random_table<int>(random, scaled(100'000, 300), cols, -99, 99);
    const auto keys = random_keys(random, x.rows, count);
    std::vector<std::int64_t> sums(count * cols);
    for (index n = 0; n < x.rows * cols; ++n) sums[keys[n / cols] * cols + n % cols] += x.values[n];
    scattered<int> in(random, x, 0);
    BOOST_CHECK(to_host(weft::reduce(Policy{}, groups(in.view(), to_device(keys), count))) == sums);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(counts_of_few_and_many_keys, Policy, policies) {
  random_source random(4);
  for (const index count : counts_of_keys()) {
    const auto keys = random_keys(random, scaled(3'000'001, 1001), count);
    std::vector<index> counts(count);
    for (const index key : keys) ++counts[key];
    BOOST_CHECK(to_host(weft::bincount(Policy{}, to_device(keys), count)) == counts);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_last_of_equal_indices_wins, Policy, policies) {
  random_source random(5);
  const auto x = random_table<int>(random, scaled(200'000, 200), 3, 1, 999);
  const auto indices = random_keys(random, x.rows, 64);
  table<int> expected = tabulate(64, 3, [](index, index) { return -1; });
  scattered<int> out(random, expected, 0);
  for (index n = 0; n < x.rows * 3; ++n) expected.values[indices[n / 3] * 3 + n % 3] = x.values[n];
  weft::scatter(Policy{}, x.on_device(), to_device(indices), out.view());
  BOOST_CHECK(out.holds(expected));

  weft::vector<index> inverse{2, 0, 1};
  weft::scatter(Policy{}, views::iota(3), inverse, inverse);
  CHECK_ELEMENTS(inverse, {1, 2, 0});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_key_out_of_range_is_an_error, Policy, policies) {
  weft::vector<float> x{1, 2, 3};
  const weft::vector<index> keys{2, -1, 1};
  for (const index count : {3, 9999}) {
    BOOST_CHECK_EXCEPTION(static_cast<void>(weft::reduce(Policy{}, groups(x, keys, count))), weft::value_error,
                          says("groups: key -1 at position 1 is outside the " + std::to_string(count) + " groups"));
  }
  BOOST_CHECK_EXCEPTION(static_cast<void>(weft::bincount(Policy{}, keys + 1, 3)), weft::value_error,
                        says("bincount: key 3 at position 0"));
  weft::scatter(Policy{}, x, keys, x);
  BOOST_CHECK_EXCEPTION(weft::synchronize(), weft::value_error, says("scatter: index -1 at position 1"));
  CHECK_ELEMENTS(x, {1, 3, 1});
}

BOOST_AUTO_TEST_CASE(shapes_are_checked_first) {
  weft::vector<float> x{1, 2, 3};
  const weft::vector<index> keys{0, 1};
  BOOST_CHECK_EXCEPTION(groups(x, keys, 2), weft::shape_error, says("each element needs a key"));
  BOOST_CHECK_THROW(groups(keys, keys, -1), weft::shape_error);
  BOOST_CHECK_THROW(groups(keys, keys, 0), weft::value_error);
  BOOST_CHECK_THROW(weft::scatter(x, keys, x), weft::shape_error);
  BOOST_CHECK_THROW(weft::reduce(groups(views::slice(x, {0, 2}), keys, 2), x), weft::shape_error);
  CHECK_ELEMENTS(weft::reduce(groups(weft::vector<float>(), weft::vector<index>(), 2)), {0, 0});
  CHECK_ELEMENTS(weft::bincount(weft::vector<index>(), 2), {0, 0});
}

}  // namespace

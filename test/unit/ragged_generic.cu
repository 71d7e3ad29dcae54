// Ragged lines, sparse matrices and batches of a user's own type, which only nvcc can compile for a GPU.
#include <algorithm>

#include "ragged.hpp"

namespace {

using namespace support;
using weft::index;
using weft::to_device;
using weft::to_host;

using own_paths =
    boost::mpl::list<std::remove_const_t<decltype(weft::library)>, std::remove_const_t<decltype(weft::custom)>>;

struct by_scale {
  WEFT_HOST_DEVICE bool operator()(affine f, affine g) const { return f.scale % 64 < g.scale % 64; }
};

BOOST_AUTO_TEST_CASE_TEMPLATE(lines_of_a_struct, Policy, own_paths) {
  random_source random(1);
  const index length = scaled(500'000, on_gpu ? 9000 : 900);
  const auto x = tabulate(1, length, [&](index, index) { return random_affine(random); }).values;
  const auto offsets = random_offsets(random, lengths::skewed, length);
  const auto folds = of_each_line(x, offsets, [&](auto i, auto j) { return std::accumulate(i, j, x[0], then{}); });
  auto on_device = to_device(x);
  const auto lines = weft::segments(on_device, to_device(offsets));
  BOOST_CHECK(to_host(weft::reduce(Policy{}, lines, x[0], then{})) == folds);

  weft::sort(Policy{}, lines, by_scale{});
  const auto sorted = with_each_line(x, offsets, [](auto i, auto j) { std::stable_sort(i, j, by_scale{}); });
  BOOST_CHECK(to_host(on_device) == sorted);
  weft::inclusive_scan(Policy{}, lines, on_device, then{});
  BOOST_CHECK(to_host(on_device) ==
              with_each_line(sorted, offsets, [](auto i, auto j) { std::partial_sum(i, j, i, then{}); }));
}

struct shifted_by {
  WEFT_HOST_DEVICE affine operator()(affine f, std::uint32_t shift) const { return {f.scale, f.shift + shift}; }
};

BOOST_AUTO_TEST_CASE_TEMPLATE(products_whose_sums_do_not_commute, Policy, own_paths) {
  random_source random(2);
  const weft::semiring ring{then{}, shifted_by{}, affine{1, 0}};
  const auto a = tabulate(12, 5, [&](index, index) { return random_affine(random); });
  const auto b = random_table<std::uint32_t>(random, 5, 1, 0, 999);
  const auto expected = tabulate(12, 1, [&](index i, index) {
    affine total{1, 0};
    for (index p = 0; p < 5; ++p) total = then{}(total, shifted_by{}(a(i, p), b(p, 0)));
    return total;
  });
  const auto n = weft::views::iota(60);
  const weft::sparse<affine> s(12, 5, n / 5, n % 5, to_device(a.values), weft::semiring{then{}, then{}, affine{1, 0}});
  BOOST_CHECK(to_host(weft::matmul(Policy{}, s, to_device(b.values), ring)) == expected.values);
  const auto blocks = weft::batch(a.on_device(), 3, 5);
  const auto each = tabulate(20, 1, [&](index i, index) { return b(i % 5, 0); });
  BOOST_CHECK(to_host(weft::matmul(Policy{}, blocks, weft::batch(each.on_device(), 5, 1), ring)) == expected.values);
}

}  // namespace

// The kernels that reduce a product without storing it, on users' functors, types and semirings.
#include <thrust/copy.h>

#include <functional>

#include "pairwise.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::cols;
using weft::custom;
using weft::index;
using weft::rows;
using weft::to_host;
namespace views = weft::views;

struct to_affine {
  WEFT_HOST_DEVICE affine operator()(int x, int weight) const {
    return {static_cast<std::uint32_t>(2 * x + 1), static_cast<std::uint32_t>(x * weight)};
  }
};

struct weight_at {
  WEFT_HOST_DEVICE int operator()(index i, index j) const { return static_cast<int>((31 * i + j * j) % 199) - 99; }
};

BOOST_AUTO_TEST_CASE(a_fold_keeps_its_order_through_transforms_and_beside_other_lazy_views) {
  random_source random(1);
  const affine start(3, 5);
  // Neither the semiring's multiply nor the fold's operator commutes.
  const weft::semiring ring{std::plus{}, std::minus{}, 0};
  for (const product_size size : fused_sizes()) {
    const auto a = random_table<int>(random, size.m, size.k, -99, 99);
    const auto b = random_table<int>(random, size.k, size.n, -99, 99);
    const auto p = loop_product(a, b, always(0), [](int s, int x, int y) { return s + x - y; });
    const auto maps =
        tabulate(size.m, size.n, [&](index i, index j) { return to_affine{}(3 * p(i, j), weight_at{}(i, j)); });
    scattered left(random, a, 7);
    const auto view = views::zip_transform(to_affine{}, 3 * views::product(left.view(), b.on_device(), ring),
                                           views::generate(size.m, size.n, weight_at{}));
    const auto folded = [&](const table<affine>& t) { return running(folds::total, t, start, then{}); };
    BOOST_TEST_CONTEXT(size) {
      BOOST_TEST(same(to_host(weft::reduce(custom, rows(view), start, then{})), folded(maps)));
      BOOST_TEST(same(to_host(weft::reduce(custom, cols(view), start, then{})), folded(turned(maps))));
      BOOST_CHECK(weft::reduce(custom, views::flatten(view), start, then{}) == folded(as_one_line(maps))[0]);
      BOOST_CHECK(weft::reduce(weft::library, view, start, then{}) == folded(as_one_line(maps))[0]);
    }
  }
}

BOOST_AUTO_TEST_CASE(bytes_do_not_wrap_and_the_matrix_is_never_stored) {
  random_source random(2);
  for (const index k : {3, 12}) {
    const auto x = random_table<std::uint8_t>(random, scaled(1500, 66), k, 0, 255);
    const auto y = random_table<std::uint8_t>(random, scaled(2500, 140), k, 0, 255);
    const auto d = views::pairwise(x.on_device(), y.on_device(), weft::squared_l2{});
    const auto stored = turned(squared_distances<std::int64_t>(x, y));
    measured_resource memory;
    BOOST_TEST(same(to_host(weft::argmax(custom.with(memory), cols(d))), stable_positions(stored, 1, std::greater{})));
    BOOST_TEST(memory.peak < stored.values.size());
  }
}

BOOST_AUTO_TEST_CASE(the_first_of_each_section_are_merged_stably) {
  random_source random(3);
  for (const index k : {2, 9}) {
    const auto x = random_table<float>(random, on_gpu ? 33 : 3, k, 0, 2);
    const auto y = random_table<float>(random, on_gpu ? 9000 : 270, k, 0, 2);
    const auto d = views::pairwise(x.on_device(), y.on_device(), weft::squared_l2{});
    BOOST_TEST(same(to_host(weft::top_k(custom.portable(), rows(d), 20).indices),
                    stable_positions(squared_distances<float>(x, y), 20, std::greater{})));
  }
}

BOOST_AUTO_TEST_CASE(a_long_float_sum_does_not_drift) {
  // So many lines that each is one section.
  const weft::matrix<float> x(on_gpu && !slow() ? 1 << 20 : 2, 1, 0.1F);
  const weft::matrix<float> y(scaled(1 << 18, 1 << 10), 1);
  const auto sums = to_host(weft::reduce(custom, rows(views::pairwise(x, y, weft::l1{}))));
  BOOST_TEST(std::abs(sums.back() / (0.1F * static_cast<float>(y.rows())) - 1) < 1e-6);
}

BOOST_AUTO_TEST_CASE(gathers_pairs_of_products_and_iterators_read_the_same_elements) {
  const weft::matrix<int> a{{1, 2}, {3, 4}};
  const auto p = views::product(a, a);
  CHECK_ELEMENTS(views::gather(p - views::transpose(p), weft::vector<int>{1, 1, 0}), {5, 0, 5, 0, 0, -5});
  weft::vector<int> copied(4);
  thrust::copy(weft::begin(p), weft::end(p), weft::begin(copied));
  CHECK_ELEMENTS(copied, {7, 10, 15, 22});
}

}  // namespace

// Selections, slices and statistics of product views equal those of the stored products, in little memory.
#include "measured_resource.hpp"
#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;
namespace views = weft::views;

BOOST_AUTO_TEST_CASE(a_radius_search_never_stores_its_mask) {
  const index n = scaled(40'000, 1500);
  const weft::matrix<float> x = weft::as_col(views::iota(n));
  measured_resource memory;
  // At the sanitizers' size, one of a GPU's panels holds every distance.
  const auto limit = static_cast<std::size_t>(on_gpu && slow() ? 32 * n * n : n * n);
  const auto [rows, cols] =
      weft::nonzero(weft::automatic.with(memory), views::pairwise(x, x, weft::squared_l2{}) <= 1.5F);
  BOOST_TEST(weft::to_host(rows) == tabulate(1, 3 * n - 2, [](index, index k) { return (k + 1) / 3; }).values);
  BOOST_TEST(weft::to_host(cols) ==
             tabulate(1, 3 * n - 2, [](index, index k) { return (k + 1) / 3 + (k + 1) % 3 - 1; }).values);
  BOOST_TEST(memory.peak < limit);

  const auto d = views::pairwise(x, x, weft::squared_l2{});
  const auto stack = views::vstack(d, views::shift(d, 1, -1, weft::wrap));
  BOOST_TEST(weft::nonzero(weft::automatic.with(memory), stack == 0).rows.size() == 2 * n);
  BOOST_TEST(memory.peak < limit);
}

BOOST_AUTO_TEST_CASE(a_view_of_products_has_one_value) {
  random_source random(1);
  const auto a = random_table<float>(random, 7, 3, -9, 9).on_device();
  const auto b = random_table<float>(random, 3, 5, -9, 9).on_device();
  const auto lazy = views::product(a, b);
  const weft::matrix<float> stored = lazy;
  const weft::vector<int> labels{4, 0, 1, 1, 3, 2, 0};
  const auto agree = [&](const auto& of) { return weft::to_host(of(lazy)) == weft::to_host(of(stored)); };
  BOOST_TEST(agree([](const auto& m) { return views::slice(m, {6, 0, -2}, {1, 5, 3}); }));
  BOOST_TEST(agree([](const auto& m) { return views::slice(views::flatten(m), {30, 2, -3}); }));
  BOOST_TEST(agree([](const auto& m) { return views::hstack(views::shift(m, 2, -1, weft::nearest), m); }));
  BOOST_TEST(agree([](const auto& m) { return views::row(views::shift(m, -1, 9, 7) + views::shift(m, -1, 2, 7), 3); }));
  BOOST_TEST(agree([&](const auto& m) { return views::take(weft::rows(m), labels); }));
  BOOST_TEST(agree([](const auto& m) { return weft::median(weft::cols(m)); }));
  BOOST_TEST(agree([](const auto& m) { return weft::histogram(m, 4, -100, 100); }));
  BOOST_TEST(agree([](const auto& m) { return weft::copy_if(m, m > 0); }));
  BOOST_TEST(agree([&](const auto& m) { return weft::copy_if(weft::rows(m), labels); }));
  BOOST_TEST(agree([&](const auto& m) { return weft::correlate(m, b, 0); }));
}

}  // namespace

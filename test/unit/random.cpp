// The random views: Philox itself, that they have no state, and how their values are spread.
#include <array>
#include <cmath>
#include <limits>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;
namespace views = weft::views;

using words = std::array<std::uint32_t, 4>;

words philox(const words& counter, std::uint64_t key) {
  return std::to_array(weft::detail::philox({{counter[0], counter[1], counter[2], counter[3]}}, key).words);
}

// The known answers that are published with Random123.
BOOST_AUTO_TEST_CASE(philox_gives_its_test_vectors) {
  BOOST_TEST(philox({}, 0) == (words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  BOOST_TEST(philox({~0U, ~0U, ~0U, ~0U}, ~std::uint64_t{0}) ==
             (words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  BOOST_TEST(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
             (words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

BOOST_AUTO_TEST_CASE(the_bits_are_the_same_everywhere) {
  CHECK_ELEMENTS(views::uniform<float>(4, 0), {0x6627e8p-24F, 0xe169c5p-24F, 0xbc57acp-24F, 0x9b00dbp-24F});
  CHECK_ELEMENTS(views::uniform<double>(1, 0), {static_cast<double>(0xe169c58d6627e8d5 >> 11) * 0x1p-53});
  CHECK_ELEMENTS(views::integers<int>(2, -128, 128, 0), {0xe1 - 128, 0x9b - 128});
  CHECK_ELEMENTS(views::integers<std::uint64_t>(1, 0, __int128_t{1} << 64, 0), {0xe169c58d6627e8d5});
  const index far = index{1} << 34;
  BOOST_TEST(weft::get(views::uniform<float>(far + 2, 5), far + 1) ==
             static_cast<float>(philox({0, 1, 0, 0}, 5)[1] >> 8) * 0x1p-24F);
}

template <class View>
void check_parts(const View& whole) {
  using value = weft::value_t<View>;
  const table<value> all{whole.rows(), whole.cols(), weft::to_host(whole)};
  for (const index skipped : {0, 1, 2, 3}) {
    const auto part = views::slice(whole, {1, all.rows}, {skipped, all.cols});
    weft::matrix<value> out(part.rows(), part.cols());
    weft::copy(weft::custom, part, out);
    BOOST_TEST(weft::to_host(out) ==
               tabulate(part.rows(), part.cols(), [&](index i, index j) { return all(i + 1, j + skipped); }).values);
  }
}

BOOST_AUTO_TEST_CASE(a_part_equals_that_part_of_the_whole) {
  check_parts(views::normal<float>(5, 203, 1));
  check_parts(views::integers<std::int8_t>(5, 603, -3, 100, 2));
  BOOST_TEST(weft::to_host(views::normal<float>(3, 7, 1)) == weft::to_host(views::normal<float>(21, 1)));
}

template <class T>
void check_normal() {
  constexpr double n = 40'000;
  double below = 0;
  double sum = 0;
  double squares = 0;
  double lagged = 0;
  double last = 0;
  for (const double x : weft::to_host(views::normal<T>(static_cast<index>(n), 3))) {
    below += x < -2 ? 1 : 0;
    sum += x;
    squares += x * x;
    lagged += x * std::exchange(last, x);
  }
  BOOST_TEST(std::abs(sum / n) < 0.02);
  BOOST_TEST(std::abs(squares / n - 1) < 0.03);
  BOOST_TEST(std::abs(lagged / n) < 0.02);
  BOOST_TEST(std::abs(below / n - 0.02275) < 0.003);
}

BOOST_AUTO_TEST_CASE(values_have_their_distribution) {
  check_normal<float>();
  check_normal<double>();
  const auto halves = weft::to_host(views::cast<float>(views::uniform<__nv_bfloat16>(10'000, 4)));
  BOOST_TEST(std::ranges::min(halves) == 0);
  BOOST_TEST(std::ranges::max(halves) == 255.0F / 256);

  // With one 64-bit word, a third of this range would be twice as likely as the rest.
  std::array<int, 3> thirds{};
  for (const std::uint64_t x : weft::to_host(views::integers<std::uint64_t>(9000, 0, __int128_t{3} << 62, 5)))
    ++thirds[x % 3];
  for (const int count : thirds) BOOST_TEST(std::abs(count - 3000) < 200);
}

BOOST_AUTO_TEST_CASE(bad_ranges_are_refused) {
  BOOST_CHECK_EXCEPTION(views::integers<int>(3, 5, 5, 0), weft::value_error, says("[5, 5); it must rise"));
  BOOST_CHECK_EXCEPTION(views::integers<std::uint8_t>(3, 0, 257, 0), weft::value_error, says("does not hold"));
  BOOST_CHECK_THROW(views::integers<unsigned>(2, 2, -1, 1, 0), weft::value_error);
  BOOST_CHECK_THROW(views::uniform<float>(-1, 0), weft::shape_error);
}

}  // namespace

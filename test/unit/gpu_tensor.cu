// Whole public products at sizes that take tensor cores on a Hopper, against the portable kernel and against double.
// On another card or build they take other paths, and must be as right.
#include <cmath>
#include <limits>
#include <string>

#include "gpu_card.hpp"
#include "gpu_support.hpp"
#include "measured_resource.hpp"
#include "trace.hpp"
#include "weft/algorithms/fill.hpp"
#include "weft/algorithms/matmul.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/views/broadcast.hpp"
#include "weft/views/generate.hpp"
#include "weft/views/operators.hpp"
#include "weft/views/submatrix.hpp"
#include "weft/views/transpose.hpp"

namespace {

using support::at_full_speed;
using support::scaled;
using support::takes;
namespace views = weft::views;
constexpr auto portable = weft::custom.portable();

WEFT_HOST_DEVICE std::uint64_t scramble(weft::index i, weft::index j, std::uint64_t seed) {
  std::uint64_t x = static_cast<std::uint64_t>(i << 24 ^ j) + (seed << 50);
  for (int round = 0; round < 3; ++round) x = (x ^ (x >> 29)) * 0x9e3779b97f4a7c15 + 1;
  return x ^ (x >> 32);
}

template <class T>
struct integers {
  std::uint64_t seed;
  int bits;
  WEFT_HOST_DEVICE T operator()(weft::index i, weft::index j) const {
    const std::uint64_t x = scramble(i, j, seed);
    return std::is_same_v<T, bool> ? weft::detail::convert<T>(x % 40 == 0)
                                   : weft::detail::convert<T>(static_cast<std::int64_t>(x) >> (64 - bits));
  }
};

/// Uniform in [low, 1), times a power of two up to `spread` either way.
struct reals {
  std::uint64_t seed;
  float low;
  int spread;
  WEFT_HOST_DEVICE float operator()(weft::index i, weft::index j) const {
    const std::uint64_t x = scramble(i, j, seed);
    const double unit = low + (1 - low) * static_cast<double>(x >> 16) * 0x1p-48;
    return static_cast<float>(ldexp(unit, static_cast<int>(x % 65536) % (2 * spread + 1) - spread));
  }
};

/// 17 diagonals, which wrap round.
struct band {
  weft::index n;
  WEFT_HOST_DEVICE float operator()(weft::index i, weft::index j) const {
    return (j - i + 8 + n) % n < 17 ? reals{10, 0, 0}(i, j) : 0;
  }
};

template <class T>
bool same_bits(const weft::matrix<T>& x, const weft::matrix<T>& y) {
  const auto bytes = [](const weft::matrix<T>& m) {
    return weft::to_host(
        weft::vector_view<const char>(reinterpret_cast<const char*>(m.data()), m.size() * weft::index{sizeof(T)}));
  };
  return bytes(x) == bytes(y);
}

/// Runs `product`, which must take the tensor cores' `path` on a Hopper, with either loop. The sizes that
/// racecheck has time for are too small for that path, and kernel_pieces.cu takes it there.
template <class Product>
boost::test_tools::predicate_result on_tensor_cores(const std::string& path, const Product& product) {
  if (support::card().major != 9) return takes("matmul", product);
  return takes(support::crawling() ? "matmul" : "tensor cores (" + path + ")", product);
}

/// Plain, adding, transposed and replayed from a graph, on an aligned shape and a ragged one.
template <class T, class C = T, class Ring = weft::plus_times>
void check_against_portable(const std::string& path, int bits, Ring ring = {}) {
  const support::stream stream;
  for (const weft::index n : {scaled(2304, 1536, 256), scaled(2301, 0)}) {
    if (n == 0) continue;
    const weft::matrix<T> a = views::generate(n, n + 16, integers<T>{1, bits});
    const weft::matrix<T> b = views::generate(n + 16, n + 32, integers<T>{2, bits});
    weft::matrix<C> expected(n, n + 32);
    weft::matrix<C> c(n, n + 32, C{1});
    BOOST_TEST(takes("tiled kernel", [&] { weft::matmul(portable, a, b, expected, ring); }));
    BOOST_TEST(on_tensor_cores(path, [&] { weft::matmul(weft::custom, a, b, c, ring); }));
    BOOST_TEST(same_bits(c, expected), "custom at " << n);
    if (support::slow()) continue;

    weft::fill(c, C{1});
    const auto by_default = [&] { weft::matmul(a, b, c, ring); };
    const bool cublas_is_quicker = WEFT_TEST_CUBLAS && path == "16-bit" && n % 8 == 0;
    if (weft::detail::floating<T> && !support::has_wgmma()) {
      by_default();  // The mma.sync loop is too close to cuBLAS for the choice to be sure.
    } else {
      BOOST_TEST((cublas_is_quicker ? takes("cuBLAS", by_default) : on_tensor_cores(path, by_default)));
    }
    BOOST_TEST(same_bits(c, expected), "automatic at " << n);

    weft::matrix<C> turned(n + 32, n);
    const auto queued = [&] { weft::matmul(weft::custom.on(stream), a, b, views::transpose(turned), ring); };
    const support::graph graph(stream, [&] { BOOST_TEST(on_tensor_cores(path, queued)); });
    graph.replay();
    graph.replay();
    BOOST_TEST(same_bits(weft::matrix<C>(views::transpose(turned)), expected), "from a graph at " << n);

    weft::matmul_add(portable, a, b, expected, ring);
    BOOST_TEST(on_tensor_cores(path, [&] { weft::matmul_add(weft::custom, a, b, c, ring); }));
    BOOST_TEST(same_bits(c, expected), "adding at " << n);
  }
}

struct square {
  WEFT_HOST_DEVICE double operator()(double x) const { return x * x; }
};

double distance(const weft::matrix<float>& x, const weft::matrix<double>& exact) {
  return std::sqrt(weft::reduce(views::transform(x - exact, square{})));
}

}  // namespace

BOOST_AUTO_TEST_CASE(integers_match_the_portable_kernel) {
  for (const int bits : {32, 15, 7}) check_against_portable<std::int32_t>("integer digits", bits);
  for (const int bits : {64, 12}) check_against_portable<std::int64_t>("digits or residues", bits);
  check_against_portable<std::int32_t, std::int64_t>("digits or residues", 32);
  check_against_portable<std::int8_t, std::int32_t>("integer digits", 8);
  check_against_portable<std::int32_t>("digits or residues", 32, weft::modular{2147483647});
  check_against_portable<std::int32_t>("digits or residues", 32, weft::modular{65521});
  check_against_portable<std::int64_t>("digits or residues", 64, weft::modular{(1LL << 61) - 1});
  check_against_portable<bool>("bits", 1, weft::or_and{});
}

BOOST_AUTO_TEST_CASE(small_whole_reals_match_the_portable_kernel) {
  check_against_portable<__half>("16-bit", 3);
  check_against_portable<__nv_bfloat16>("16-bit", 3);
  check_against_portable<__half, float>("16-bit", 6);
  check_against_portable<float>("float pieces", 6);
}

BOOST_AUTO_TEST_CASE(lazy_operands_are_packed) {
  const weft::index n = scaled(1500, 1500, 256);
  const auto a = views::generate(n, n, integers<int>{3, 32});
  const weft::matrix<int> stored = a;
  weft::matrix<int> c(n, n);
  BOOST_TEST(on_tensor_cores("integer digits", [&] { weft::matmul(a, stored, c); }));
  BOOST_TEST(same_bits(c, weft::matmul(portable, stored, stored)));
}

BOOST_AUTO_TEST_CASE(floats_are_as_accurate_as_sgemm, *boost::unit_test::precondition(at_full_speed)) {
  for (const auto& [n, k] : {std::pair{288, 288},
                             {1024, 1024},
                             {4096, 67},
                             {4096, 512},
                             {2048, 1024},
                             {1536, 4096},
                             {4096, 4096},
                             {1536, 16384},
                             {2048, 32768},
                             {1536, 1 << 18},
                             {256, 1 << 18},
                             {64, 1 << 18}}) {
    for (const auto& [low, spread] :
         {std::pair{-1.0F, 0}, {0.0F, 0}, {0.5F, 0}, {-1.0F, 30}, {0.5F, 10}, {0.5F, 55}, {-1.0F, 60}}) {
      const weft::matrix<float> a = views::generate(n, k, reals{4, low, spread});
      const weft::matrix<float> b = views::generate(k, n, reals{5, low, spread});
      const auto exact = weft::matmul(weft::matrix<double>(a), weft::matrix<double>(b));
      const double sgemm = distance(weft::matmul(weft::library, a, b), exact);
      const auto beside_sgemm = [&](const auto& policy, bool suits_tensor_cores) {
        weft::matrix<float> c(a.rows(), b.cols());
        const auto product = [&] { weft::matmul(policy, a, b, c); };
        BOOST_TEST((suits_tensor_cores && support::has_wgmma() ? on_tensor_cores("float pieces", product)
                                                               : takes("matmul", product)));
        return distance(c, exact) / sgemm;
      };
      const double by_default = beside_sgemm(weft::automatic, n >= 1536);
      const double by_custom = beside_sgemm(weft::custom, n >= 1536);
      const double by_portable = beside_sgemm(portable, false);
      BOOST_TEST(std::max({by_default, by_custom, by_portable}) <= 1.5, n << " x " << k << " from " << low
                                                                          << ", spread " << spread << ": " << by_default
                                                                          << " " << by_custom << " " << by_portable);
    }
  }
}

// cuBLAS splits k in ways that only some shapes show, and gains most by it on data of one sign.
BOOST_AUTO_TEST_CASE(floats_of_random_shapes_are_as_accurate, *boost::unit_test::precondition(at_full_speed)) {
  const auto check = [](weft::index m, weft::index n, weft::index k, bool has_sparse_row) {
    weft::matrix<float> a = views::generate(m, k, reals{4, 0.0F, 0});
    const weft::matrix<float> b = views::generate(k, n, reals{5, 0.0F, 0});
    if (has_sparse_row) weft::fill(views::submatrix(a, 0, 1, 1, k - 1), 0.0F);  // That calls for three pieces.
    const auto exact = weft::matmul(weft::matrix<double>(a), weft::matrix<double>(b));
    const double ratio = distance(weft::matmul(a, b), exact) / distance(weft::matmul(weft::library, a, b), exact);
    BOOST_TEST(ratio <= 1.5, m << " x " << n << " x " << k << ": " << ratio);
  };
  check(2624, 1280, 2432, false);  // Here an H100's splits are among its shortest.
  support::random_source random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const auto side = [&](double most) {
      const auto length = static_cast<weft::index>(500 * std::pow(most / 500, random.real(0, 1)));
      return trial % 2 == 0 ? length : length / 64 * 64;
    };
    const weft::index m = side(6000);
    const weft::index n = side(6000);
    check(m, n, side(12000), trial % 4 < 2);
  }
}

BOOST_AUTO_TEST_CASE(a_banded_walk_keeps_its_row_sums, *boost::unit_test::precondition(at_full_speed)) {
  const weft::index n = 2048;
  weft::matrix<float> walk = views::generate(n, n, band{n});
  walk = walk / weft::as_col(weft::reduce(weft::rows(walk)));
  for (int squaring = 0; squaring < 10; ++squaring) walk = weft::matmul(walk, walk);
  for (const double sum : weft::to_host(weft::reduce(weft::rows(walk), 0.0)))
    BOOST_TEST_REQUIRE(std::abs(sum - 1) < 1.3e-5);
}

BOOST_AUTO_TEST_CASE(special_floats_give_what_the_portable_kernel_gives) {
  const weft::index n = scaled(2048, 1536, 256);
  weft::matrix<float> a = views::generate(n, n, reals{6, -1, 0});
  const weft::matrix<float> b = views::generate(n, n, reals{7, -1, 0});
  for (const float special : {weft::infinity<float>, std::numeric_limits<float>::quiet_NaN(), 3e38F}) {
    weft::copy(weft::matrix<float>(1, 1, special), views::submatrix(a, n - 1, 5, 1, 1));
    weft::matrix<float> c(n, n);
    BOOST_TEST(on_tensor_cores("float pieces", [&] { weft::matmul(weft::custom, a, b, c); }));
    BOOST_TEST(same_bits(c, weft::matmul(portable, a, b)), "with " << special);
    if (support::slow()) break;
  }
}

BOOST_AUTO_TEST_CASE(few_outputs_of_a_long_k_match_the_portable_kernel,
                     *boost::unit_test::precondition(at_full_speed)) {
  const weft::matrix<std::int64_t> a = views::generate(259, 140001, integers<std::int64_t>{9, 64});
  weft::matrix<std::int64_t> c(a.rows(), a.rows());
  for (const std::int64_t m : {std::int64_t{251}, (std::int64_t{1} << 32) - 1, std::int64_t{1} << 62}) {
    BOOST_TEST(
        on_tensor_cores("digits or residues", [&] { weft::matmul(a, views::transpose(a), c, weft::modular{m}); }));
    BOOST_TEST(same_bits(c, weft::matmul(portable, a, views::transpose(a), weft::modular{m})), "modulo " << m);
  }
}

BOOST_AUTO_TEST_CASE(operands_past_the_bound_on_scratch_go_in_panels, *boost::unit_test::precondition(at_full_speed)) {
  support::measured_resource resource;
  const weft::matrix<int> a = views::generate(2100, 150000, integers<int>{8, 32});
  weft::matrix<int> c(a.rows(), a.rows());
  BOOST_TEST(on_tensor_cores("integer digits",
                             [&] { weft::matmul(weft::automatic.with(resource), a, views::transpose(a), c); }));
  BOOST_TEST(same_bits(c, weft::matmul(portable, a, views::transpose(a))));
  BOOST_TEST(resource.largest <= std::size_t{1} << 31);
}

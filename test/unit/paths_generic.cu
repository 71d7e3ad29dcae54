// closure and matrix_power on lazy views, mixed types and users' semirings.
#include <cstdint>
#include <functional>
#include <utility>

#include "paths.hpp"
#include "weft/views/operators.hpp"

namespace support {
namespace {

constexpr weft::semiring counting{std::plus{}, std::multiplies{}, 0U, 1U};

BOOST_AUTO_TEST_CASE(a_semiring_that_counts_takes_each_path_once) {
  // Each node has an edge to the next two, in a shuffled numbering, so paths are counted by Fibonacci numbers.
  const index nodes = many_nodes();
  const auto ahead = [&](index i, index j) { return j * 2 % nodes - i * 2 % nodes; };
  auto graph = tabulate(nodes, nodes, [&](index i, index j) { return ahead(i, j) == 1 || ahead(i, j) == 2 ? 1U : 0U; });
  const auto counts = tabulate(nodes, nodes, [&](index i, index j) {
    unsigned before = 0;
    unsigned count = 1;
    for (index step = 0; step < ahead(i, j); ++step) before = std::exchange(count, count + before);
    return ahead(i, j) < 0 ? 0 : count;
  });
  BOOST_TEST((weft::to_host(weft::closure(graph.on_device(), counting)) == counts.values));

  const weft::matrix<unsigned> there_and_back{{0, 1}, {1, 0}};
  BOOST_CHECK_THROW((void)weft::closure(there_and_back, counting), weft::value_error);
  CHECK_ELEMENTS(weft::matrix_power(there_and_back, 0, counting), {1, 0, 0, 1});
  CHECK_ELEMENTS(weft::matrix_power(there_and_back * 2U, 5, counting), {0, 32, 32, 0});
}

BOOST_AUTO_TEST_CASE(rounding_does_not_make_a_cycle_improve_under_the_named_functors) {
  constexpr float none = weft::infinity<float>;
  check_level_cycles(many_nodes(), weft::semiring{weft::minimum{}, std::plus<float>{}, none, 0.F}, none);

  // The product of these is 1 less 4e-9, and in float it rounds to above 1.
  constexpr float gains[] = {0x1.e346ep+0F, 0x1.55c13cp+0F, 0x1.9c4bc2p-1F, 0x1.f89484p-2F};
  const auto loop = tabulate(4, 4, [&](index i, index j) { return j == (i + 1) % 4 ? gains[i] : 0; }).on_device();
  const auto best = weft::closure(loop, weft::semiring{weft::maximum{}, std::multiplies{}, 0.F, 1.F});
  BOOST_TEST(weft::to_host(best)[0] == 1);
  BOOST_TEST(weft::to_host(best)[2] == gains[0] * gains[1]);
}

BOOST_AUTO_TEST_CASE(a_cycle_is_found_though_its_count_runs_floats_out_of_range) {
  const auto graph = tabulate(16, 16, [](index i, index /*j*/) { return i == 0 ? 0 : 1e10F; });
  constexpr weft::semiring weighing{std::plus{}, std::multiplies{}, 0.F, 1.F};
  BOOST_CHECK_EXCEPTION((void)weft::closure(graph.on_device(), weighing), weft::value_error, says("node 1 "));
}

BOOST_AUTO_TEST_CASE(an_output_of_another_width_keeps_the_infinities) {
  constexpr int none = weft::infinity<int>;
  constexpr auto wide_none = weft::infinity<std::int64_t>;
  constexpr int far = 2'000'000'000;
  weft::matrix<std::int64_t> wide(3, 3);
  weft::closure(weft::matrix<int>{{none, far, none}, {none, none, far}, {none, none, none}}, wide, weft::min_plus{});
  CHECK_ELEMENTS(wide, {0, far, 4'000'000'000, wide_none, 0, far, wide_none, wide_none, 0});

  weft::matrix<int> narrow(3, 3);
  weft::matrix_power(wide, narrow, 2, weft::min_plus{});
  CHECK_ELEMENTS(narrow, {0, far, none, none, 0, far, none, none, 0});
}

BOOST_AUTO_TEST_CASE(half_types_are_rounded_once) {
  // Rounding each product to half would end at 8192. The half nearest to 7 * 1171 is 8200.
  const weft::matrix<__half> shear{{1, 1171}, {0, 1}};
  const weft::matrix<__half> power = weft::matrix_power(shear, 7);
  BOOST_TEST(static_cast<float>(weft::to_host(power)[1]) == 8200);
}

}  // namespace
}  // namespace support

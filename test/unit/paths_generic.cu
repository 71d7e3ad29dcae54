// closure and matrix_power on lazy views, mixed types and users' semirings.
#include <cstdint>
#include <functional>
#include <type_traits>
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

template <class Policy, class T>
void check_range_of() {
  constexpr T none = weft::infinity<T>;
  constexpr T half = none / 2;
  BOOST_TEST(end_to_end<T>(Policy{}, in_a_row<T>({half, half}, none), weft::min_plus{}) == none - 1);
  const auto too_far = in_a_row<T>({half, half + 1}, none);
  check_refused<T>(Policy{}, too_far, weft::min_plus{}, "wider output");
  BOOST_TEST(end_to_end<double>(Policy{}, too_far, weft::min_plus{}) == static_cast<double>(none));
}

BOOST_AUTO_TEST_CASE(small_and_unsigned_integers_do_not_overflow_silently) {
  using policy = std::remove_const_t<decltype(weft::library)>;
  check_range_of<policy, std::int8_t>();
  check_range_of<policy, unsigned>();
  check_range_of<policy, std::uint64_t>();
}

BOOST_AUTO_TEST_CASE(an_output_takes_the_distances_that_it_can_hold) {
  constexpr int none = weft::infinity<int>;
  constexpr auto wide_none = weft::infinity<std::int64_t>;
  const auto policy = weft::library;
  const weft::min_plus ring;
  BOOST_TEST(end_to_end<unsigned>(policy, in_a_row({2'000'000'000, 2'000'000'000}, none), ring) == 4'000'000'000U);
  BOOST_TEST(end_to_end<std::uint64_t>(policy, in_a_row({wide_none - 1, wide_none - 1}, wide_none), ring) ==
             ~std::uint64_t{3});
  check_refused<unsigned>(policy, in_a_row({-1}, none), ring, "wider output");
  check_refused<unsigned>(policy, in_a_row({1}, -none), weft::max_plus{}, "wider output");

  const weft::matrix<__half> far{{0, 60000, weft::infinity<float>}, {1, 0, 60000}, {1, 1, 0}};
  BOOST_CHECK_EXCEPTION((void)weft::closure(far, ring), weft::value_error, says("wider output"));
}

BOOST_AUTO_TEST_CASE(spelled_semirings_are_as_exact_as_named_ones) {
  constexpr int none = weft::infinity<int>;
  constexpr int far = 1'500'000'000;
  const auto policy = weft::automatic;
  constexpr weft::semiring shortest{weft::minimum{}, std::plus{}, none, 0};
  check_refused<int>(policy, in_a_row({far, far}, none), shortest, "wider output");
  BOOST_TEST(end_to_end<std::int64_t>(policy, in_a_row({-far, -far}, none), shortest) == -3'000'000'000);
  constexpr weft::semiring bounded{weft::minimum{}, std::plus{}, 1000, 0};
  check_refused<int>(policy, in_a_row({500, 500}, 1000), bounded, "reaches the semiring's zero");

  constexpr float nowhere = -1e30F;
  constexpr weft::semiring longest{weft::maximum{}, std::plus{}, nowhere, 0.F};
  CHECK_ELEMENTS(
      weft::closure(in_a_row({0.3F, 1e25F, -1e25F}, nowhere).on_device(), longest),
      {0, 0.3F, 1e25F, 0.3F, nowhere, 0, 1e25F, 0, nowhere, nowhere, 0, -1e25F, nowhere, nowhere, nowhere, 0});
}

BOOST_AUTO_TEST_CASE(best_products_do_not_overflow_silently) {
  constexpr int none = weft::infinity<int>;
  const auto policy = weft::library;
  constexpr weft::semiring least{weft::minimum{}, std::multiplies{}, none, 1};
  constexpr weft::semiring greatest{weft::maximum{}, std::multiplies{}, 0, 1};
  check_refused<int>(policy, in_a_row({50'000, 50'000}, none), least, "wider output");
  check_refused<int>(policy, in_a_row({50'000, 50'000}, 0), greatest, "wider output");
  auto with_a_shortcut = in_a_row({50'000, 50'000}, none);
  with_a_shortcut.values[2] = 9;
  BOOST_TEST(end_to_end<int>(policy, with_a_shortcut, least) == 9);
  CHECK_ELEMENTS(weft::closure(policy, in_a_row({3, 4}, 0).on_device(), greatest), {1, 3, 12, 0, 1, 4, 0, 0, 1});
}

BOOST_AUTO_TEST_CASE(an_unbeatable_factor_decides_only_the_paths_through_it) {
  constexpr float inf = weft::infinity<float>;
  constexpr weft::semiring greatest{weft::maximum{}, std::multiplies{}, 0.F, 1.F};
  CHECK_ELEMENTS(weft::closure(in_a_row({0.5F, inf}, 0.F).on_device(), greatest), {1, 0.5F, inf, 0, 1, inf, 0, 0, 1});
  constexpr weft::semiring least{weft::minimum{}, std::multiplies{}, inf, 1.F};
  CHECK_ELEMENTS(weft::closure(weft::library, in_a_row({2.F, 0.F}, inf).on_device(), least),
                 {1, 2, 0, inf, 1, 0, inf, inf, 1});
}

BOOST_AUTO_TEST_CASE(half_types_are_rounded_once) {
  // Rounding each product to half would end at 8192. The half nearest to 7 * 1171 is 8200.
  const weft::matrix<__half> shear{{1, 1171}, {0, 1}};
  const weft::matrix<__half> power = weft::matrix_power(shear, 7);
  BOOST_TEST(static_cast<float>(weft::to_host(power)[1]) == 8200);
}

}  // namespace
}  // namespace support

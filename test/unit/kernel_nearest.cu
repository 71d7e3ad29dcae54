// Nearest neighbours through the shortlist, whatever their size, against a plain loop.
#include <bit>

#include "measured_resource.hpp"
#include "neighbours.hpp"
#include "tensor_loop.hpp"
#include "weft/custom/tensor/nearest/search.hpp"
#include "weft/detail/dispatch/compiled.hpp"

namespace {

using support::cloud;
using support::scaled;
namespace tensor = support::tensor;

/// Runs the steps of a search, and counts the points that it shortlists.
struct counting_steps {
  weft::index* marks;

  template <class Step>
  void operator()(weft::detail::call& caller, const Step& step) const {
    if constexpr (std::derived_from<Step, tensor::scoring>) {
      support::run_pass(caller, step);
    } else {
      run_compiled(caller, step);
    }
    if constexpr (std::same_as<Step, tensor::marking_pass>) {
      const weft::matrix_view<const std::uint64_t> words(step.marks, step.b.lines / tensor::cluster_tile,
                                                         step.a.lines * tensor::words_in_tile,
                                                         step.pitch * tensor::words_in_tile, 1);
      for (const std::uint64_t word : weft::to_host(words)) *marks += std::popcount(word);
    }
  }
};

struct search {
  cloud kind;
  weft::detail::product_shape shape;
  weft::index keep = 1;
  bool nan_first = false;
  bool with_values = true;
  bool any_strides = false;
  weft::index budget = tensor::nearest_scratch;
  weft::memory_resource* resource = nullptr;
};

/// Checks the results, and returns the shortlists' mean length.
double check(support::random_source& random, const search& s) {
  const auto [m, n, k] = s.shape;
  const auto x = support::make_cloud(random, s.kind, m, k, true);
  const auto y = support::make_cloud(random, s.kind, n, k, false);
  support::neighbours found(m, s.keep, s.nan_first, s.with_values);
  weft::index marks = 0;
  const auto run = [&](weft::matrix_view<float> queries, weft::matrix_view<float> points) {
    using weft::detail::call;
    // On the `cpu` back end only `custom` takes scratch to choose the cutoffs, as a GPU does.
    call caller =
        s.resource != nullptr ? call("test", weft::custom.with(*s.resource), {}) : call("test", weft::automatic, {});
    const tensor::nearest_job job = found.job(queries, points);
    BOOST_REQUIRE(tensor::can_shortlist(job));
    tensor::find_neighbours(caller, job, s.budget, support::resident_clusters(), counting_steps{&marks});
  };
  if (s.any_strides) {
    run(support::scattered<float>(random, x, NAN).view(), support::scattered<float>(random, y, NAN).view());
  } else {
    auto queries = x.on_device();
    auto points = y.on_device();
    run(queries, points);
  }
  BOOST_TEST(found.mistakes(x, y, 1 + m * n * k / 1'000'000) == 0,
             "cloud " << static_cast<int>(s.kind) << ", " << m << " x " << n << " x " << k << ", keeping " << s.keep);
  return static_cast<double>(marks) / static_cast<double>(m);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(shortlist, *boost::unit_test::precondition(support::can_run_pieces))

BOOST_AUTO_TEST_CASE(neighbours_are_those_of_direct_differences) {
  support::random_source random(1);
  for (int trial = 0; trial < scaled(12, 2); ++trial) {
    for (const cloud kind : support::all_clouds) {
      const weft::index n = random.size(scaled(3000, 250)) + 30;
      const bool one = trial % 2 == 0;
      const bool any_strides = random.between(0, 1) == 0;
      const weft::index k = any_strides ? random.size(scaled(300, 70)) : 4 * random.size(scaled(70, 18));
      check(random, {kind,
                     {random.size(scaled(300, 8)) + 3, n, k},
                     one ? 1 : random.size(std::min(n, tensor::most_neighbours)),
                     one,
                     random.between(0, 1) == 0,
                     any_strides});
    }
  }
}

BOOST_AUTO_TEST_CASE(the_worst_rounding_loses_no_neighbour) {
  support::random_source random(2);
  for (const weft::index keep : {1, 3}) check(random, {cloud::worst_rounding, {16, 100, 64}, keep});
  check(random, {cloud::worst_rounding, {4, 60, scaled(tensor::most_dimensions, 200)}});
}

BOOST_AUTO_TEST_CASE(every_point_can_be_kept) {
  support::random_source random(3);
  check(random, {cloud::uniform, {1, 1, 1}});
  check(random, {cloud::not_finite, {5, tensor::most_neighbours, 3}, tensor::most_neighbours});
}

BOOST_AUTO_TEST_CASE(panels_of_queries_and_of_points_give_the_same_neighbours) {
  support::random_source random(4);
  check(random, {.kind = cloud::lattice, .shape = {scaled(700, 258), 5, 7}, .keep = 2, .budget = 0});
  check(random,
        {.kind = cloud::not_finite, .shape = {9, 513, 5}, .nan_first = true, .with_values = false, .budget = 0});
  check(random, {.kind = cloud::lattice, .shape = {scaled(600, 4), 1100, 8}, .keep = 20, .budget = 1 << 19});
}

BOOST_AUTO_TEST_CASE(panels_shrink_when_memory_is_short) {
  support::random_source random(6);
  // With this many groups of points, choosing the cutoffs takes scratch, after all the rest has been taken.
  const auto search_with = [&](support::measured_resource& resource) {
    check(random, {.kind = cloud::lattice, .shape = {scaled(700, 2), scaled(20'000, 2900), 8}, .resource = &resource});
  };
  support::measured_resource plenty;
  search_with(plenty);
  support::measured_resource a_byte_short;
  a_byte_short.room = plenty.peak - 1;
  search_with(a_byte_short);
  BOOST_TEST(a_byte_short.requests > plenty.requests);

  support::measured_resource too_little;
  too_little.room = 10'000;
  BOOST_CHECK_THROW(search_with(too_little), weft::device_error);
  BOOST_TEST(a_byte_short.held + too_little.held == 0);
}

BOOST_AUTO_TEST_CASE(shortlists_are_short_far_from_the_origin_and_among_outliers) {
  support::random_source random(5);
  BOOST_TEST(check(random, {cloud::far_away, {16, 600, 32}, 1, true, false}) < 2);
  BOOST_TEST(check(random, {cloud::outliers, {7, 600, 32}, 3}) < 6);
  BOOST_TEST(check(random, {cloud::uniform, {7, 600, 32}, 10}) < 20);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(panels_bound_the_scratch_for_any_shape) {
  for (const weft::index m : {weft::index{1}, weft::index{1} << 20, weft::index{1} << 34}) {
    for (const weft::index n : {weft::index{128}, weft::index{1} << 17, weft::index{1} << 31}) {
      for (const weft::index k : {weft::index{1}, tensor::most_dimensions}) {
        for (const weft::index keep : {weft::index{1}, tensor::most_neighbours}) {
          const tensor::search_plan plan({m, n, k}, keep, tensor::nearest_scratch);
          const weft::index each_query = plan.points() / 8 + 4 * plan.groups() + (8 * plan.stretches + 12) * keep;
          BOOST_TEST(plan.groups() >= keep);
          BOOST_TEST((plan.queries() + plan.points()) * plan.line_bytes + plan.queries() * each_query <=
                     tensor::nearest_scratch);
        }
      }
    }
  }
}

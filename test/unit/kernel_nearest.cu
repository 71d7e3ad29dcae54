// Both kinds of search, whatever their size, against a plain loop.
#include <bit>

#include "measured_resource.hpp"
#include "neighbours.hpp"
#include "shortlist_loop.hpp"
#include "weft/custom/tensor/nearest/few_queries.hpp"
#include "weft/custom/tensor/nearest/search.hpp"
#include "weft/detail/dispatch/compiled.hpp"

namespace {

using support::cloud;
using support::coordinate;
using support::measure;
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
    if constexpr (requires { step.marks; }) {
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
  support::wanted what = {};
  coordinate query_type = coordinate::real32;
  coordinate point_type = query_type;
  bool any_strides = false;
  weft::index budget = tensor::nearest_scratch;
  weft::memory_resource* resource = nullptr;
};

/// Checks the results of `run(caller, job)`.
template <class Run>
void check_by(support::random_source& random, const search& s, const Run& run) {
  using weft::detail::call;
  const auto [m, n, k] = s.shape;
  const support::typed_points x(random, s.query_type, support::make_cloud(random, s.kind, m, k, true), s.any_strides);
  const support::typed_points y(random, s.point_type, support::make_cloud(random, s.kind, n, k, false), s.any_strides);
  support::neighbours found(m, s.what);
  {
    // On the `cpu` back end only `custom` takes scratch to choose the cutoffs, as a GPU does.
    call caller =
        s.resource != nullptr ? call("test", weft::custom.with(*s.resource), {}) : call("test", weft::automatic, {});
    run(caller, found.job(x.set, y.set, n));
  }
  BOOST_TEST(found.mistakes(x.values, y.values, 1 + m * n * k / 1'000'000) == 0,
             "cloud " << static_cast<int>(s.kind) << ", " << m << " x " << n << " x " << k << ", keeping "
                      << s.what.keep << " by measure " << static_cast<int>(s.what.by) << " of type "
                      << static_cast<int>(s.point_type));
}

/// Checks a search through a shortlist, and returns the shortlists' mean length.
double check(support::random_source& random, const search& s) {
  weft::index marks = 0;
  check_by(random, s, [&](weft::detail::call& caller, const tensor::nearest_job& job) {
    tensor::find_neighbours(caller, job, s.budget, support::tested_loop().clusters, counting_steps{&marks});
  });
  return static_cast<double>(marks) / static_cast<double>(s.shape.m);
}

void check_few(support::random_source& random, const search& s, weft::index panel = tensor::points_ranked_at_once) {
  check_by(random, s, [&](weft::detail::call& caller, const tensor::nearest_job& job) {
    tensor::few_queries_search(caller, job, panel).run();
  });
}

/// Half are of floats, whose clouds are the hardest, and some have float queries against points of another type.
search random_search(support::random_source& random, cloud kind, measure by, weft::index m, weft::index n) {
  const auto coin = [&] { return random.between(0, 1) == 0; };
  const auto type = coin() ? coordinate::real32 : static_cast<coordinate>(random.between(1, 4));
  const bool any_strides = coin();
  const weft::index k = any_strides ? random.size(scaled(300, 70)) : 4 * random.size(scaled(70, 18));
  const weft::index keep = coin() ? 1 : random.size(std::min(n, tensor::most_neighbours));
  return {kind, {m, n, k},  {keep, by, coin(), coin(), coin()}, random.between(0, 3) == 0 ? coordinate::real32 : type,
          type, any_strides};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(few_queries)

BOOST_AUTO_TEST_CASE(neighbours_are_those_of_a_plain_loop) {
  support::random_source random(7);
  for (int trial = 0; trial < scaled(4, 1); ++trial) {
    for (const cloud kind : support::all_clouds) {
      for (const measure by : support::all_measures)
        check_few(random, random_search(random, kind, by, random.size(scaled(30, 9)), random.size(scaled(9000, 70))));
    }
  }
}

BOOST_AUTO_TEST_CASE(panels_and_long_rows_give_the_same_neighbours) {
  support::random_source random(8);
  constexpr weft::index chunk = tensor::chunked_ranks::chunk;
  constexpr weft::index most = tensor::most_neighbours;
  // Panels of more chunks than are kept, of fewer, and of fewer points.
  for (const weft::index panel : {scaled(200, 7) * chunk, 5 * chunk + 1, most / 2})
    check_few(random, {cloud::lattice, {2, scaled(5, 2) * panel + 5, 3}, {most}}, panel);
  check_few(random, {cloud::uniform, {1, scaled(900, 12) * chunk + 5, 2}, {3}}, scaled(400, 5) * chunk);
  check_few(random, {cloud::uniform, {9, 33, 1100}, {3, measure::cosine}, coordinate::half});
  for (const measure by : support::all_measures) {
    for (const weft::index k : {100, 300}) check_few(random, {cloud::uniform, {1, 70, k}, {4, by}, coordinate::int8});
  }
  check_few(random, {cloud::equal, {1, 5, tensor::most_dimensions}, {2, measure::dot}, coordinate::uint8});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(shortlist, *boost::unit_test::precondition(support::can_run_pieces))

BOOST_AUTO_TEST_CASE(neighbours_are_those_of_a_plain_loop) {
  support::random_source random(1);
  for (int trial = 0; trial < scaled(6, 1); ++trial) {
    for (const cloud kind : support::all_clouds) {
      for (const measure by : support::all_measures)
        check(random,
              random_search(random, kind, by, random.size(scaled(300, 8)) + 3, random.size(scaled(3000, 250)) + 30));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_worst_rounding_loses_no_neighbour) {
  support::random_source random(2);
  for (const weft::index keep : {1, 3}) check(random, {cloud::worst_rounding, {16, 100, 64}, {keep}});
  check(random, {cloud::worst_rounding, {16, 100, 64}, {1, measure::dot, true}});
  check(random, {cloud::worst_rounding, {4, 60, scaled(tensor::most_dimensions, 200)}});
}

BOOST_AUTO_TEST_CASE(every_point_can_be_kept) {
  support::random_source random(3);
  check(random, {cloud::uniform, {1, 1, 1}});
  check(random, {cloud::not_finite, {5, tensor::most_neighbours, 3}, {tensor::most_neighbours}});
}

BOOST_AUTO_TEST_CASE(short_and_long_lists_have_the_same_bits_in_long_rows) {
  support::random_source random(9);
  check(random, {cloud::uniform, {2, 20, 530}, {2, measure::cosine}});
  BOOST_TEST(check(random, {cloud::shell, {2, 40, 530}, {2}}) == 40);
  BOOST_TEST(check(random, {cloud::equal, {2, 40, 530}, {2, measure::dot}, coordinate::uint8, coordinate::int8}) == 40);
}

BOOST_AUTO_TEST_CASE(panels_of_queries_and_of_points_give_the_same_neighbours) {
  support::random_source random(4);
  check(random, {.kind = cloud::lattice, .shape = {scaled(700, 258), 5, 7}, .what = {2}, .budget = 0});
  check(random, {.kind = cloud::not_finite,
                 .shape = {9, 513, 5},
                 .what = {.nan_first = true, .with_values = false},
                 .budget = 0});
  const search tied{.kind = cloud::lattice, .shape = {scaled(600, 4), 1200, 8}, .what = {20}, .budget = 1 << 19};
  BOOST_TEST(tensor::search_plan(tied.shape, tied.what.keep, tied.budget).point_tiles == 3);
  check(random, tied);
  // Cutoffs are carried from panel to panel, so the five panels' lists are not five times as long as one's.
  BOOST_TEST(check(random, {.kind = cloud::uniform, .shape = {8, 1280, 8}, .what = {4, measure::dot}, .budget = 0}) <
             16);
}

BOOST_AUTO_TEST_CASE(one_list_for_each_query_needs_no_cutoffs_to_be_chosen) {
  support::random_source random(11);
  // With few queries, a GPU would give each of several tiles a list.
  const weft::detail::product_shape shape{scaled(140'000, 520), support::on_gpu && support::slow() ? 250 : 300, 2};
  constexpr weft::index budget = support::on_gpu ? 1 << 26 : 1 << 20;
  const tensor::search_plan plan(shape, 1, budget);
  BOOST_TEST((plan.is_single && plan.stretches == 1 && plan.points() >= shape.n));
  check(random, {.kind = cloud::outliers, .shape = shape, .what = {.with_values = false}, .budget = budget});
}

BOOST_AUTO_TEST_CASE(cutoffs_from_a_sample_lose_no_neighbour) {
  support::random_source random(10);
  const weft::detail::product_shape shape{scaled(300, 2), scaled(100'000, 5000), 4};
  const tensor::search_plan plan(shape, 2, tensor::nearest_scratch);
  BOOST_TEST(plan.sampled_tiles < plan.point_tiles);
  check(random, {cloud::uniform, shape, {2, measure::cosine}});
}

BOOST_AUTO_TEST_CASE(panels_shrink_when_memory_is_short) {
  support::random_source random(6);
  // With this many groups of points, choosing the cutoffs takes scratch, after all the rest has been taken.
  const auto search_with = [&](support::measured_resource& resource) {
    check(random, {.kind = cloud::uniform,
                   .shape = {scaled(700, 2), scaled(20'000, 2900), 8},
                   .what = {4},
                   .resource = &resource});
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
  BOOST_TEST(check(random, {cloud::far_away, {16, 600, 32}, {2}}) < 4);
  // A single pass marks the best of each of the three tiles.
  BOOST_TEST(check(random, {cloud::far_away, {16, 600, 32}, {.nan_first = true, .with_values = false}}) < 5);
  BOOST_TEST(check(random, {cloud::outliers, {7, 600, 32}, {3}}) < 6);
  BOOST_TEST(check(random, {cloud::uniform, {7, 600, 32}, {10}}) < 20);
  BOOST_TEST(check(random, {cloud::uniform, {7, 600, 32}, {10, measure::dot, true}, coordinate::uint8}) < 20);
  BOOST_TEST(check(random, {cloud::any_scale, {7, 600, 32}, {10, measure::cosine}}) < 20);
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

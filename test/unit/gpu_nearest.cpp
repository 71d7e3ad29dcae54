// Nearest neighbours at sizes where a Hopper shortlists them, against a plain loop on a sample of the queries.
#include "gpu_card.hpp"
#include "gpu_support.hpp"
#include "neighbours.hpp"
#include "trace.hpp"
#include "weft/custom/tensor/work.hpp"
#include "weft/weft.hpp"

namespace {

using support::cloud;
using support::takes;
namespace tensor = weft::detail::tensor;

template <class Policy>
bool shortlists(const Policy& policy, const tensor::nearest_job& job) {
  weft::detail::call caller("test", policy, {});
  return tensor::try_nearest(caller, job);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(shortlist, *boost::unit_test::precondition(support::on_hopper))

BOOST_AUTO_TEST_CASE(the_library_finds_the_tensor_cores) { BOOST_TEST(tensor::resident_clusters() > 0); }

BOOST_AUTO_TEST_CASE(argmin_and_top_k_take_the_shortlist, *boost::unit_test::precondition(support::at_full_speed)) {
  support::random_source random(2);
  const auto points = support::make_cloud(random, cloud::uniform, 8192, 64, false).on_device();
  const auto distances = weft::rows(weft::views::pairwise(points, points, weft::squared_l2{}));
  const auto itself = support::tabulate(points.rows(), 1, [](auto i, auto) { return i; }).values;
  weft::vector<weft::index> nearest(points.rows());
  BOOST_TEST(takes("tensor cores (shortlist)", [&] { weft::argmin(distances, nearest); }));
  BOOST_TEST(weft::to_host(nearest) == itself);

  weft::matrix<float> values(points.rows(), 3);
  weft::matrix<weft::index> indices(points.rows(), 3);
  BOOST_TEST(takes("tensor cores (shortlist)", [&] { weft::top_k(distances, values, indices, 3, std::less{}); }));
  BOOST_TEST(weft::to_host(weft::views::col(indices, 0)) == itself);
}

BOOST_AUTO_TEST_CASE(a_captured_search_is_right_for_every_cloud) {
  support::random_source random(1);
  const support::stream stream;
  struct size {
    weft::index queries, points, keep;
  };
  for (const auto [m, n, keep] : {size{20'001, 4000, 1}, size{4001, 20'000, 10}}) {
    weft::matrix<float> queries(m, 64);
    weft::matrix<float> points(n, 64);
    support::neighbours found(m, keep, keep == 1, keep > 1);
    const support::graph search(
        stream, [&] { BOOST_TEST(shortlists(weft::automatic.on(stream), found.job(queries, points))); });
    for (const cloud kind : support::all_clouds) {
      if (support::slow() && kind != cloud::uniform) continue;
      const auto x = support::make_cloud(random, kind, m, 64, true);
      const auto y = support::make_cloud(random, kind, n, 64, false);
      weft::copy(weft::automatic.on(stream), x.on_device(), queries);
      weft::copy(weft::automatic.on(stream), y.on_device(), points);
      search.replay();
      // A CPU is very slow on numbers that underflow.
      const weft::index step = m * n / (kind == cloud::tiny || kind == cloud::any_scale ? 70'000 : 500'000) | 1;
      BOOST_TEST(found.mistakes(x, y, step) == 0, "cloud " << static_cast<int>(kind));
    }
  }
}

BOOST_AUTO_TEST_CASE(other_policies_and_few_dimensions_are_left_to_direct_differences) {
  weft::matrix<float> many(1 << 13, 64);
  weft::matrix<float> few(1 << 13, 2);
  support::neighbours found(many.rows(), 1, true, false);
  BOOST_TEST_REQUIRE(tensor::resident_clusters() > 0);
  BOOST_TEST(!shortlists(weft::library, found.job(many, many)));
  BOOST_TEST(!shortlists(weft::custom.portable(), found.job(many, many)));
  BOOST_TEST(!shortlists(weft::custom, found.job(few, few)));
}

// The one step of the bound's proof that rests on the hardware. Each sum is a large term, and then many that are each
// just under a power of two, which is where truncation loses the most.
BOOST_AUTO_TEST_CASE(tensor_cores_truncate_no_more_than_the_bound_allows) {
  constexpr weft::index side = 1024;
  constexpr weft::index k = 1024;
  const auto term = [](weft::index line, weft::index at) {
    return __half(at == 0 ? 1024.0F : std::ldexp(2047.0F / 2048, static_cast<int>(line % 16) - 8));
  };
  const auto a = support::tabulate(side, k, term);
  const auto b = support::tabulate(k, side, [&](auto at, auto line) { return term(line, at); });
  weft::matrix<float> product(side, side);
  BOOST_TEST(
      takes("tensor cores (16-bit)", [&] { weft::matmul(weft::custom, a.on_device(), b.on_device(), product); }));
  const support::table<float> sums{side, side, weft::to_host(product)};
  const auto real = [](__half x) { return static_cast<double>(static_cast<float>(x)); };
  double worst = 0;
  for (weft::index i = 0; i < 16; ++i) {
    for (weft::index j = 0; j < 16; ++j) {
      const double exact = 0x1p20 + (k - 1) * real(a(i, 1)) * real(b(1, j));
      worst = std::max(worst, std::abs(sums(i, j) - exact) / exact);
    }
  }
  BOOST_TEST_MESSAGE("the worst loss is " << worst / (k * 0x1p-24) << " k u");
  BOOST_TEST(worst <= (k + 16) * 0x1p-22 / 2);
}

BOOST_AUTO_TEST_SUITE_END()

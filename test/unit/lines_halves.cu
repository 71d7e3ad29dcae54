// Sums of the 16-bit types by rows and by columns, which are kept in float and rounded once.
#include <functional>
#include <vector>

#include "lines.hpp"
#include "weft/algorithms/reduce.hpp"

namespace {

using namespace support;
using weft::index;
using weft::to_host;

template <class Half>
std::vector<float> as_floats(const std::vector<Half>& halves) {
  return {halves.begin(), halves.end()};
}

/// The elements are whole and at most `most`, so float sums them exactly in any order, and Half would not.
template <class Half, class Policy>
void check_sums(const std::vector<line_shape>& shapes, index most) {
  const auto draw = [&](random_source& random) { return Half(static_cast<float>(random.between(0, most))); };
  on_shapes(shapes, draw, [](const auto& t, auto& x) {
    const std::vector<float> exact = running(folds::total, t, 0.0F, std::plus{});
    BOOST_TEST(same(to_host(weft::reduce(Policy{}, x.lines())), exact));

    weft::vector<Half> rounded(t.rows);
    weft::reduce(Policy{}, x.lines(), rounded);
    BOOST_TEST(same(as_floats(to_host(rounded)), as_floats(std::vector<Half>(exact.begin(), exact.end()))));
  });
}

template <class Half, class Policy>
void check_short_and_long_sums(index most) {
  check_sums<Half, Policy>({{132, 4}, {19, 33}}, most);
  if (!crawling()) check_sums<Half, Policy>(every_kind_of_shape(), 3);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(halves_are_summed_in_float, Policy, policies) {
  check_short_and_long_sums<__half, Policy>(2047);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(bfloats_are_summed_in_float, Policy, policies) {
  check_short_and_long_sums<__nv_bfloat16, Policy>(255);
}

}  // namespace

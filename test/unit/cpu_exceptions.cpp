// On the `cpu` back end, what a functor throws reaches the caller.
#include <stdexcept>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using support::policies;
namespace views = weft::views;

struct refusal : std::exception {};

constexpr int poison = 77;

int fussy(int x) {
  if (x == poison) throw refusal();
  return x;
}

const auto fussy_copy = [](int x) { return fussy(x); };
const auto fussy_max = [](int x, int y) { return std::max(fussy(x), fussy(y)); };
const auto fussy_less = [](int x, int y) { return fussy(x) < fussy(y); };

}  // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(the_caller_catches_it_and_can_go_on, Policy, policies) {
  const Policy policy;
  weft::matrix<int> m =
      support::tabulate(40, 50, [](auto i, auto j) { return static_cast<int>(i * 50 + j); }).on_device();
  weft::matrix<int> out(40, 50);
  weft::matrix<int> square(40, 40);
  BOOST_CHECK_THROW(weft::transform(policy, m, out, fussy_copy), refusal);
  BOOST_CHECK_THROW(static_cast<void>(weft::reduce(policy, m, 0, fussy_max)), refusal);
  BOOST_CHECK_THROW(weft::inclusive_scan(policy, weft::cols(m), out, fussy_max), refusal);
  BOOST_CHECK_THROW(static_cast<void>(weft::argsort(policy, weft::rows(m), fussy_less)), refusal);
  BOOST_CHECK_THROW(static_cast<void>(weft::top_k(policy, weft::rows(m), 2, fussy_less)), refusal);
  BOOST_CHECK_THROW(weft::matmul(policy, m, views::transpose(m), square, weft::semiring{std::plus{}, fussy_max, 0}),
                    refusal);
  BOOST_CHECK_THROW(weft::sort(policy, weft::rows(m), fussy_less), refusal);
  BOOST_TEST(weft::reduce(policy, m) == 1999 * 1000);
}

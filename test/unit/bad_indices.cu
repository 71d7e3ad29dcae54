// An index is checked where it is used: which call throws, and in which thread.
#include <future>
#include <thread>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using support::policies;
using support::says;
using weft::index;
namespace views = weft::views;

/// A gather of {10, 20, 30} whose second index has changed since the view was made.
struct spoiled {
  explicit spoiled(index bad = 100'000'000'000) { weft::fill(weft::vector_view<index>(picks.data() + 1, 1), bad); }

  weft::vector<float> values{10, 20, 30};
  weft::vector<index> picks{2, 0, 1};
  decltype(views::gather(values, picks)) view = views::gather(values, picks);
};

template <class F>
bool throws_value_error(const F& f) {
  try {
    f();
  } catch (const weft::value_error&) {
    return true;
  }
  return false;
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_call_that_waits_throws_and_spares_the_next, Policy, policies) {
  for (const index bad : {index{100'000'000'000}, index{3}, index{-1}}) {
    const spoiled x(bad);
    const std::string message = "index " + std::to_string(bad) + " at position 1 is outside the 3 elements";
    BOOST_CHECK_EXCEPTION(static_cast<void>(weft::reduce(Policy{}, x.view)), weft::value_error, says(message));
    BOOST_CHECK_THROW(static_cast<void>(weft::inclusive_scan(Policy{}, x.view * 2)), weft::value_error);
    BOOST_CHECK_THROW(weft::to_host(x.view), weft::value_error);
    BOOST_TEST(weft::reduce(Policy{}, x.values) == 60);
    BOOST_CHECK_NO_THROW(weft::synchronize());
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_queued_call_leaves_its_error_to_the_next_wait, Policy, policies) {
  const spoiled x;
  weft::vector<float> out(3);
  BOOST_CHECK_NO_THROW(weft::copy(Policy{}, x.view, out));
  BOOST_CHECK_THROW(weft::synchronize(), weft::value_error);
  BOOST_CHECK_NO_THROW(weft::synchronize());

  weft::copy(Policy{}, x.view, out);
  BOOST_CHECK_THROW(weft::to_host(out), weft::value_error);
  weft::copy(Policy{}, x.view, out);
  BOOST_CHECK_THROW(weft::to_host(weft::vector<int>{}), weft::value_error);
  CHECK_ELEMENTS(x.values, {10, 20, 30});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(rows_are_checked_beneath_a_product, Policy, policies) {
  const weft::matrix<int> m(3, 2, 1);
  const auto chosen = views::gather(m, weft::vector<std::uint8_t>{0, 200});
  BOOST_CHECK_EXCEPTION(static_cast<void>(weft::matmul(Policy{}, chosen, views::transpose(m))), weft::value_error,
                        says("index 200 at position 1 is outside the 3 rows"));
}

BOOST_AUTO_TEST_CASE(an_unsigned_index_is_named_with_no_sign) {
  const weft::vector<std::uint64_t> picks{0, weft::infinity<std::uint64_t>};
  BOOST_CHECK_EXCEPTION(weft::to_host(views::gather(weft::vector<int>(3), picks)), weft::value_error,
                        says("index 18446744073709551615 at position 1 is outside the 3 elements"));
  BOOST_CHECK_EXCEPTION(weft::to_host(views::gather(weft::matrix<int>(3, 2), picks)), weft::value_error,
                        says("index 18446744073709551615 at position 1 is outside the 3 rows"));
}

BOOST_AUTO_TEST_CASE(a_failed_assignment_leaves_the_container_as_it_was) {
  spoiled x;
  BOOST_CHECK_THROW(x.values = x.view, weft::value_error);
  CHECK_ELEMENTS(x.values, {10, 20, 30});
}

BOOST_AUTO_TEST_CASE(an_index_that_is_mended_before_its_use_is_no_error) {
  spoiled x;
  weft::fill(x.picks, 2);
  CHECK_ELEMENTS(x.view, {30, 30, 30});
}

BOOST_AUTO_TEST_CASE(nothing_can_be_gathered_from_nothing) {
  const weft::vector<int> none;
  BOOST_CHECK_THROW(views::gather(none, weft::vector<int>{0}), weft::value_error);
  BOOST_TEST(views::gather(none, none).size() == 0);
}

BOOST_AUTO_TEST_CASE(a_waiting_call_throws_in_its_own_thread_alone) {
  const spoiled x;
  const index rounds = support::scaled(200, 10);
  auto caught = std::async(std::launch::async, [&] {
    index count = 0;
    for (index n = 0; n < rounds; ++n) count += throws_value_error([&] { return weft::reduce(x.view); }) ? 1 : 0;
    return count;
  });
  for (index n = 0; n < rounds; ++n) CHECK_ELEMENTS(x.values, {10, 20, 30});
  BOOST_TEST(caught.get() == rounds);
}

BOOST_AUTO_TEST_CASE(the_error_of_a_thread_that_has_ended_is_not_lost) {
  const spoiled x;
  weft::vector<float> out(3);
  std::thread([&] { weft::copy(x.view, out); }).join();
  BOOST_CHECK_THROW(weft::to_host(out), weft::value_error);
  std::thread([&] { weft::copy(x.view, out); }).join();
  BOOST_CHECK_THROW(static_cast<void>(weft::reduce(out)), weft::value_error);
  BOOST_CHECK_NO_THROW(weft::synchronize());
}

BOOST_AUTO_TEST_CASE(a_thread_gets_its_error_even_if_another_waits_first) {
  const spoiled x;
  weft::vector<float> out(3);
  weft::copy(x.view, out);
  BOOST_TEST(std::async(std::launch::async, [] { return throws_value_error(weft::synchronize); }).get());
  BOOST_CHECK_THROW(weft::synchronize(), weft::value_error);
  BOOST_CHECK_NO_THROW(weft::synchronize());
}

}  // namespace

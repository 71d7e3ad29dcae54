// The Boost.Test runner. It exits with 77 if every case was skipped, as they are in a `cuda` build with no GPU, unless
// WEFT_REQUIRE_GPU makes that a failure.
#define BOOST_TEST_MODULE weft
#define BOOST_TEST_NO_MAIN
#define BOOST_TEST_ALTERNATIVE_INIT_API
#include <boost/test/included/unit_test.hpp>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "weft/core/device.hpp"

namespace {

namespace test = boost::unit_test;

constexpr int skipped = 77;

/// Cases that are run or skipped together: all under one precondition, or under none, but for those with a further one.
class part final : test::test_tree_visitor {
 public:
  /// Prints a line for this part and for each within it: its path, a tab, and what selects it in --run_test.
  static void print(const test::test_unit& top) {
    part found(top);
    test::traverse_test_tree(top.p_id, found, true);
    if (found.has_cases_) std::cout << path_of(top) << '\t' << found.filter_ << '\n';
  }

 private:
  explicit part(const test::test_unit& top) : top_(top.p_id), filter_(path_of(top).empty() ? "*" : path_of(top)) {}

  /// Such as "suite/case". It is empty for the whole program.
  static std::string path_of(const test::test_unit& unit) {
    if (unit.p_id == test::framework::master_test_suite().p_id) return "";
    const std::string above = path_of(test::framework::get(unit.p_parent_id, test::TUT_SUITE));
    return (above.empty() ? "" : above + "/") + unit.p_name.get();
  }

  using test::test_tree_visitor::visit;
  bool visit(const test::test_unit& unit) override {
    if (unit.p_id != top_ && !unit.p_preconditions->empty()) {
      filter_ += ":!" + path_of(unit);
      print(unit);
      return false;
    }
    has_cases_ = has_cases_ || unit.p_type == test::TUT_CASE;
    return true;
  }

  test::test_unit_id top_;
  std::string filter_;
  bool has_cases_ = false;
};

struct attendance final : test::test_observer {
  void test_unit_start(const test::test_unit& unit) override { any_ran = any_ran || unit.p_type == test::TUT_CASE; }

  using test::test_observer::test_unit_skipped;
  void test_unit_skipped(const test::test_unit& unit, test::const_string reason) override {
    if (!unit.is_enabled()) return;
    any_skipped = true;
    std::cout << unit.p_name << " is skipped: " << reason << '\n';
  }

  bool any_ran = false;
  bool any_skipped = false;
};

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a program that cannot list its parts is run whole, and says why.
int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--list_parts") {
    test::framework::init(init_unit_test, 1, argv);
    test::framework::finalize_setup_phase();
    part::print(test::framework::master_test_suite());
    test::framework::shutdown();
    return EXIT_SUCCESS;
  }
  if (!weft::device_available()) {
    std::puts("There is no GPU.");
    return std::getenv("WEFT_REQUIRE_GPU") != nullptr ? EXIT_FAILURE : skipped;
  }
  attendance seen;
  test::framework::register_observer(seen);
  const int status = test::unit_test_main(init_unit_test, argc, argv);
  test::framework::deregister_observer(seen);
  return status == EXIT_SUCCESS && seen.any_skipped && !seen.any_ran ? skipped : status;
}

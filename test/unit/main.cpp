// The Boost.Test runner. With no GPU a `cuda` build skips, unless WEFT_REQUIRE_GPU makes that a failure.
#define BOOST_TEST_MODULE weft
#define BOOST_TEST_NO_MAIN
#define BOOST_TEST_ALTERNATIVE_INIT_API
#include <boost/test/included/unit_test.hpp>
#include <cstdio>
#include <cstdlib>

#include "weft/core/device.hpp"

int main(int argc, char** argv) {
  if (!weft::device_available()) {
    constexpr int skipped = 77;
    std::puts("There is no GPU.");
    return std::getenv("WEFT_REQUIRE_GPU") != nullptr ? EXIT_FAILURE : skipped;
  }
  return boost::unit_test::unit_test_main(init_unit_test, argc, argv);
}

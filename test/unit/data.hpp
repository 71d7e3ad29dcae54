// Where the real inputs are. Tests that read them skip without them.
#pragma once

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace support {

inline std::string data_path(const std::string& name) {
  const char* const folder = std::getenv("WEFT_TEST_DATA");
  return folder == nullptr || *folder == '\0' ? "" : folder + ("/" + name);
}

inline boost::test_tools::assertion_result has_data(boost::unit_test::test_unit_id /*test*/) {
  boost::test_tools::assertion_result found(std::filesystem::exists(data_path("karate.mtx")));
  found.message() << "WEFT_TEST_DATA does not name the data folder";
  return found;
}

}  // namespace support

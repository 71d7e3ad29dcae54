// Loading converts many elements at once, and must agree with the conversion of one.
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "../../lib/files/casts.hpp"
#include "../../lib/files/number.hpp"
#include "support.hpp"
#include "weft/containers/files.hpp"

namespace {

using namespace weft::detail::files;
using weft::index;
using weft::detail::number_type;
using enum weft::detail::number_kind;

constexpr number_type plain_types[] = {{boolean, 1},          {signed_integer, 1},   {signed_integer, 2},
                                       {signed_integer, 4},   {signed_integer, 8},   {unsigned_integer, 1},
                                       {unsigned_integer, 2}, {unsigned_integer, 4}, {unsigned_integer, 8},
                                       {floating, 4},         {floating, 8}};

BOOST_AUTO_TEST_CASE(a_cast_gives_and_refuses_the_same_values_at_the_ends_of_every_type) {
  std::vector<long double> values{0, 0.5, 1e-300L, 3.4028235e38L, 3.4028236e38L, HUGE_VALL, std::nanl("")};
  for (const int power : {0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64}) {
    for (const int step : {-1, 0, 1}) values.push_back(std::ldexp(1.0L, power) + step);
  }
  for (const number_type from : plain_types) {
    for (const number_type to : plain_types) {
      for (std::size_t n = 0; n < 2 * values.size(); ++n) {
        const long double value = n % 2 == 0 ? values[n / 2] : -values[n / 2];
        std::byte stored[8];
        std::byte one[8];
        std::byte many[8];
        if (!encode(from, {.real = value}, stored)) continue;
        const bool held = encode(to, decode(from, stored), one);
        BOOST_TEST((cast_all(from, stored, to, many, 1) == held && (!held || std::memcmp(one, many, to.size) == 0)),
                   value << " from " << name_of(from) << " to " << name_of(to));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(big_endian_columns_of_any_length_land_in_rows) {
  const auto path = std::filesystem::temp_directory_path() / ("weft-columns-" + std::to_string(::getpid()) + ".npy");
  for (const auto& [rows, cols] : {std::pair<index, index>{3, 50000}, {700, 400}, {140000, 2}}) {
    const auto x = support::tabulate(rows, cols, [](index i, index j) { return static_cast<int>(i * 7 + j); });
    const std::string header = "{'descr': '>i4', 'fortran_order': True, 'shape': (" + std::to_string(rows) + ", " +
                               std::to_string(cols) + ")}\n";
    std::string bytes = std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header;
    for (index n = 0; n < rows * cols; ++n) {
      for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(x(n % rows, n / rows) >> shift);
    }
    std::ofstream(path, std::ios::binary) << bytes;
    BOOST_CHECK(weft::to_host(weft::load<int>(path)) == x.values);
    if (rows != 3) continue;
    bytes[bytes.size() - 8] = '\x80';
    std::ofstream(path, std::ios::binary) << bytes;
    BOOST_CHECK_EXCEPTION(static_cast<void>(weft::load<unsigned>(path)), weft::io_error,
                          support::says("at [1, 49999]"));
  }
  std::filesystem::remove(path);
}

}  // namespace

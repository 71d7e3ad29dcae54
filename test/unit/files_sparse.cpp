// Loading and saving sparse matrices, and files that are large enough for several threads.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "data.hpp"
#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;
using weft::to_host;

struct sample_file {
  std::string path = std::filesystem::temp_directory_path() / ("weft-sparse-" + std::to_string(::getpid()) + ".mtx");

  ~sample_file() { ::unlink(path.c_str()); }

  const std::string& with(const std::string& rest) const {
    std::ofstream(path, std::ios::binary) << "%%MatrixMarket matrix " << rest;
    return path;
  }

  void check_refused(const std::string& rest, const std::string& cause) const {
    BOOST_CHECK_EXCEPTION(static_cast<void>(weft::load_sparse<std::int16_t>(with(rest))), weft::io_error, says(cause));
  }
};

BOOST_FIXTURE_TEST_CASE(a_semiring_joins_duplicates_and_fills_the_rest, sample_file) {
  constexpr int none = weft::infinity<int>;
  with("coordinate integer symmetric\n2 2 3\n2 1 5\n1 1 0\n2 1 3\n");
  CHECK_ELEMENTS(weft::load_sparse<int>(path).values(), {0, 8, 8});
  CHECK_ELEMENTS(weft::load_sparse<int>(path, weft::min_plus{}).values(), {0, 3, 3});
  CHECK_ELEMENTS(weft::load<int>(path, weft::min_plus{}), {0, 3, 3, none});

  with("array real general\n1 3\n0\ninf\n2\n");
  CHECK_ELEMENTS(weft::load_sparse<float>(path).indices(), {1, 2});
  CHECK_ELEMENTS(weft::load_sparse<float>(path, weft::min_plus{}).indices(), {0, 2});
}

BOOST_FIXTURE_TEST_CASE(a_matrix_too_large_to_be_dense_is_saved_and_loaded_whole, sample_file) {
  const std::string rest =
      "coordinate integer general\n100000 5000000000 2\n3 4999999999 -9007199254740993\n100000 1 0\n";
  const auto s = weft::load_sparse<std::int64_t>(with(rest));
  CHECK_ELEMENTS(s.indices(), {4'999'999'998, 0});
  BOOST_CHECK_THROW(static_cast<void>(weft::load<int>(path, weft::min_plus{})), weft::io_error);
  weft::save(path, s);
  std::ifstream saved(path);
  BOOST_TEST(std::string(std::istreambuf_iterator<char>(saved), {}) == "%%MatrixMarket matrix " + rest);
  BOOST_CHECK_EXCEPTION(weft::save(path + ".npy", s), weft::io_error, says("must end in .mtx"));
}

BOOST_FIXTURE_TEST_CASE(a_header_that_claims_too_much_is_refused, sample_file) {
  check_refused("coordinate real general\n9 9 1000000000000\n1 1 1\n", "too few for 1000000000000 entries");
  check_refused("coordinate real general\n1000000000000000 9 1\n1 1 1\n", "a sparse 1000000000000000x9 matrix");
}

BOOST_FIXTURE_TEST_CASE(a_large_file_reads_as_its_lines_do_one_by_one, sample_file) {
  constexpr int entries = 80'000;
  random_source random(1);
  std::map<std::pair<index, index>, int> sums;
  std::string lines;
  for (int n = 0; n < entries; ++n) {
    const index row = random.size(3000);
    const index col = random.between(1, 3000);
    sums[{row - 1, col - 1}] += n % 9;
    if (row != col) sums[{col - 1, row - 1}] -= n % 9;
    lines += std::to_string(row) + " " + std::to_string(col) + " " + std::to_string(n % 9) +
             (n % 1000 == 0 ? "\r\n% a\r\n" : "\r\n");
  }
  const auto header = [](int count) {
    return "coordinate integer skew-symmetric\n3001 3001 " + std::to_string(count) + "\n";
  };
  const auto s = weft::load_sparse<int>(with(header(entries) + lines));
  const auto rows = to_host(s.row_indices());
  const auto cols = to_host(s.indices());
  const auto values = to_host(s.values());
  BOOST_REQUIRE(values.size() == sums.size());
  std::size_t n = 0;
  BOOST_CHECK(std::ranges::all_of(sums, [&](const auto& entry) {
    ++n;
    return entry.first == std::pair(rows[n - 1], cols[n - 1]) && entry.second == values[n - 1];
  }));

  check_refused(header(entries + 1) + lines, "line 80082: the file ends after 80000 of");
  check_refused(header(entries - 1) + lines, "line 80082: the size line gives 79999 entries, but more follows");
  check_refused(header(entries + 2) + lines + "1 x 1\n1 y 1\n", "line 80083: the column is 'x'");
  check_refused(header(entries + 1) + lines + "1 1 1 5\n", "on line 80083 but not on line 80082");
  check_refused(header(entries + 1) + lines + "3001 3001 70000\n",
                "line 80083: at row 3001, column 3001, 70000 is outside");
}

BOOST_AUTO_TEST_CASE(real_graphs_load_as_they_do_dense, *boost::unit_test::precondition(has_data)) {
  for (const char* name : {"karate.mtx", "jagmesh7.mtx", "mtx/skew_int32.mtx"})
    BOOST_TEST(weft::equal(weft::load_sparse<int>(data_path(name)).dense(), weft::load<int>(data_path(name))));
}

}  // namespace

// Files that other programs wrote, against answers from NumPy and SciPy. WEFT_TEST_DATA names their folder.

#include <boost/test/unit_test.hpp>
#include <complex>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "data.hpp"
#include "weft/containers/files.hpp"

namespace {

using support::data_path;
using support::has_data;

void check_npy(const std::string& name, weft::index rows, weft::index cols, const std::vector<int>& values) {
  BOOST_TEST_CONTEXT(name) {
    const auto m = weft::load<int>(data_path("npy/" + name + ".npy"));
    BOOST_TEST(m.rows() == rows);
    BOOST_TEST(m.cols() == cols);
    BOOST_TEST(weft::to_host(m) == values);
  }
}

void check_mtx(const std::string& name, weft::index rows, weft::index cols, std::complex<double> sum,
               std::complex<double> sum_weighted_by_row) {
  BOOST_TEST_CONTEXT(name) {
    const auto m = weft::load<std::complex<double>>(data_path("mtx/" + name + ".mtx"));
    BOOST_TEST_REQUIRE(m.rows() == rows);
    BOOST_TEST_REQUIRE(m.cols() == cols);
    weft::index place = 0;
    for (const auto value : weft::to_host(m)) {
      const weft::index row = place++ / cols + 1;
      sum -= value;
      sum_weighted_by_row -= static_cast<double>(row) * value;
    }
    BOOST_TEST(std::abs(sum) < 1e-5);
    BOOST_TEST(std::abs(sum_weighted_by_row) < 1e-5);
  }
}

/// The sum of all of A times A, which is the sum over k of column k's sum times row k's.
std::int64_t sum_of_square(const std::string& name, std::size_t nodes) {
  const auto a = weft::to_host(weft::load<int>(data_path(name)));
  BOOST_TEST_REQUIRE(a.size() == nodes * nodes);
  std::vector<std::int64_t> row_sums(nodes);
  std::vector<std::int64_t> col_sums(nodes);
  for (std::size_t place = 0; place < a.size(); ++place) {
    row_sums[place / nodes] += a[place];
    col_sums[place % nodes] += a[place];
  }
  return std::inner_product(row_sums.begin(), row_sums.end(), col_sums.begin(), std::int64_t{0});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(files_data, *boost::unit_test::precondition(has_data))

BOOST_AUTO_TEST_CASE(numpy_files_of_every_type_order_and_version) {
  for (const char* name : {"f2", "f4", "f8", "i8", "u1", "big_endian", "fortran", "version2", "version3"}) {
    check_npy(name, 2, 3, {1, 2, 3, 4, 5, 6});
  }
  check_npy("bool", 2, 3, {1, 0, 1, 0, 1, 0});
  check_npy("vector", 1, 3, {1, 2, 3});
  check_npy("scalar", 1, 1, {7});
  check_npy("empty", 0, 3, {});
}

BOOST_AUTO_TEST_CASE(numpy_files_that_are_no_matrix_name_the_cause) {
  for (const auto& refusal : {std::pair{"structured", "is structured"}, std::pair{"truncated", "is truncated"}}) {
    BOOST_CHECK_EXCEPTION(
        static_cast<void>(weft::load<float>(data_path("npy/") + refusal.first + ".npy")), weft::io_error,
        [&](const weft::io_error& e) { return std::string(e.what()).find(refusal.second) != std::string::npos; });
  }
}

BOOST_AUTO_TEST_CASE(matrix_market_files_agree_with_scipy) {
  check_mtx("full", 3, 3, 4.497, 9.817);
  check_mtx("full_symmetric", 4, 4, 282.20434, 689.79938);
  check_mtx("skew_int32", 6, 6, 0, 120'000'218);
  check_mtx("west0067", 67, 67, 34.3087486, 2779.61419);
  check_mtx("lp_afiro", 27, 51, 44.37, 836.888);
  check_mtx("complex", 3, 3, {4.497, 5.212}, {9.817, 10.462});
}

BOOST_AUTO_TEST_CASE(graphs_agree_with_scipy) {
  BOOST_TEST(sum_of_square("karate.mtx", 34) == 1'212);
  BOOST_TEST(sum_of_square("jagmesh7.mtx", 1'138) == 49'582);
  BOOST_TEST(sum_of_square("flights.mtx", 3'214) == 15'186'324'115'243);
}

BOOST_AUTO_TEST_CASE(digits_agree_with_numpy) {
  const auto digits = weft::load<int>(data_path("digits.npy"));
  BOOST_TEST(digits.rows() == 1797);
  BOOST_TEST(digits.cols() == 64);
  const auto pixels = weft::to_host(digits);
  BOOST_TEST(std::inner_product(pixels.begin(), pixels.end(), pixels.begin(), 0) == 6'907'012);
  BOOST_TEST(weft::load<int>(data_path("digits_labels.npy")).cols() == 1797);
}

BOOST_AUTO_TEST_SUITE_END()

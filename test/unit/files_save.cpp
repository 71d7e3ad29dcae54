#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <cuda/std/complex>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <locale>
#include <random>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "weft/algorithms/copy.hpp"
#include "weft/containers/files.hpp"
#include "weft/containers/vector.hpp"
#include "weft/views/transpose.hpp"

namespace {

namespace fs = std::filesystem;

struct scratch_folder {
  fs::path folder = fs::temp_directory_path() / ("weft-save-" + std::to_string(::getpid()));
  fs::path npy = folder / "m.npy";
  fs::path mtx = folder / "m.mtx";

  scratch_folder() { fs::create_directory(folder); }
  ~scratch_folder() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  [[nodiscard]] auto file_count() const { return std::distance(fs::directory_iterator(folder), {}); }
};

/// While it lives, writes past `bytes` fail as they do on a full disk.
class file_size_limit {
 public:
  explicit file_size_limit(rlim_t bytes) : old_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit{bytes, old_limit_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~file_size_limit() {
    ::setrlimit(RLIMIT_FSIZE, &old_limit_);
    static_cast<void>(std::signal(SIGXFSZ, old_handler_));
  }

 private:
  void (*old_handler_)(int);
  rlimit old_limit_{};
};

struct decimal_comma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  std::string do_grouping() const override { return "\3"; }
};

std::string contents(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

template <class T>
bool survives(const fs::path& path, const std::vector<T>& values, weft::index rows) {
  const weft::index cols = std::ssize(values) / rows;
  weft::save(path, weft::to_device(values, rows, cols));
  const auto loaded = weft::load<T>(path);
  return loaded.rows() == rows && loaded.cols() == cols &&
         std::memcmp(weft::to_host(loaded).data(), values.data(), values.size() * sizeof(T)) == 0;
}

template <class T>
bool has_nan(T value) {
  if constexpr (requires { value.imag(); }) {
    return std::isnan(value.real()) || std::isnan(value.imag());
  } else {
    return std::isnan(static_cast<double>(value));
  }
}

using element_types =
    boost::mpl::list<char, std::int8_t, std::uint8_t, std::int16_t, char16_t, int, unsigned, long long, std::uint64_t,
                     float, double, cuda::std::complex<float>, cuda::std::complex<double>>;
using limited_types = boost::mpl::list<std::int8_t, std::int64_t, std::uint64_t, float, double>;
using half_types = boost::mpl::list<__half, __nv_bfloat16>;

}  // namespace

BOOST_FIXTURE_TEST_SUITE(files_save, scratch_folder)

BOOST_AUTO_TEST_CASE_TEMPLATE(random_bits_come_back, T, element_types) {
  std::mt19937 random(5);
  std::vector<T> values(37 * 41);
  for (std::byte& byte : std::as_writable_bytes(std::span(values))) byte = static_cast<std::byte>(random());
  BOOST_TEST(survives(npy, values, 37));
  std::ranges::replace_if(values, has_nan<T>, T{});  // Text has no place for a NaN's payload.
  BOOST_TEST(survives(mtx, values, 37));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(extremes_come_back, T, limited_types) {
  using limits = std::numeric_limits<T>;
  std::vector<T> values{limits::lowest(), limits::min(), limits::max()};
  if constexpr (limits::is_iec559) {
    for (const T value : {T{0}, limits::denorm_min(), limits::infinity(), limits::quiet_NaN()}) {
      values.push_back(value);
      values.push_back(-value);
    }
  }
  BOOST_TEST(survives(npy, values, 1));
  BOOST_TEST(survives(mtx, values, 1));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(every_half_comes_back, T, half_types) {
  std::vector<T> values;
  for (unsigned bits = 0; bits <= 0xffff; ++bits) values.push_back(std::bit_cast<T>(static_cast<std::uint16_t>(bits)));
  BOOST_TEST(survives(npy, values, 256));
  std::erase_if(values, has_nan<T>);
  BOOST_TEST(survives(mtx, values, 2));
}

BOOST_AUTO_TEST_CASE(views_are_saved_as_they_read) {
  const weft::matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  weft::save(npy, weft::views::transpose(m));
  BOOST_TEST(weft::load<int>(npy).rows() == 3);
  BOOST_TEST(weft::to_host(weft::load<int>(npy)) == (std::vector{1, 4, 2, 5, 3, 6}));
}

BOOST_AUTO_TEST_CASE(empty_shapes_come_back) {
  for (const auto& path : {npy, mtx}) {
    weft::save(path, weft::matrix<float>(0, 3));
    BOOST_TEST(weft::load<float>(path).cols() == 3);
    weft::save(path, weft::matrix<float>(3, 0));
    BOOST_TEST(weft::load<float>(path).rows() == 3);
  }
}

BOOST_AUTO_TEST_CASE(npy_has_the_bytes_that_numpy_writes) {
  using namespace std::string_literals;
  const auto header = [](std::string text) {
    text.resize(117, ' ');
    return "\x93NUMPY\1\0\x76\0"s + text + '\n';
  };
  weft::save(npy, weft::vector<bool>{true, false, true});
  BOOST_TEST(contents(npy) == header("{'descr': '|b1', 'fortran_order': False, 'shape': (3,), }") + "\1\0\1"s);
  weft::save(npy, weft::matrix<__nv_bfloat16>(1, 1, __nv_bfloat16(1.5F)));
  BOOST_TEST(contents(npy) == header("{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1), }") + "\0\0\xc0\x3f"s);
}

BOOST_AUTO_TEST_CASE(matrix_market_is_an_array_of_the_right_field) {
  weft::save(mtx, weft::matrix<float>{{1, 2.5F}, {-3, 4}});
  BOOST_TEST(contents(mtx) == "%%MatrixMarket matrix array real general\n2 2\n1\n-3\n2.5\n4\n");
  weft::save(mtx, weft::matrix<float>(0, 3));
  BOOST_TEST(contents(mtx) == "%%MatrixMarket matrix coordinate real general\n0 3 0\n");
  weft::save(mtx, weft::vector<bool>{true, false, true});
  BOOST_TEST(contents(mtx) == "%%MatrixMarket matrix array integer general\n1 3\n1\n0\n1\n");
  weft::save(mtx, weft::matrix<std::uint64_t>(1, 1, INT64_MAX));
  BOOST_TEST(contents(mtx) == "%%MatrixMarket matrix array integer general\n1 1\n9223372036854775807\n");
  weft::save(mtx, weft::matrix<std::uint64_t>(1, 1, UINT64_MAX));
  BOOST_TEST(contents(mtx) == "%%MatrixMarket matrix array unsigned-integer general\n1 1\n18446744073709551615\n");
}

BOOST_AUTO_TEST_CASE(the_locale_changes_nothing) {
  const std::locale old = std::locale::global(std::locale(std::locale::classic(), new decimal_comma));
  const bool survived = survives(mtx, std::vector{1234.5}, 1);
  std::locale::global(old);
  BOOST_TEST(survived);
  BOOST_TEST(contents(mtx).ends_with("\n1234.5\n"));
}

BOOST_AUTO_TEST_CASE(a_failed_save_leaves_the_old_file_and_nothing_else) {
  const weft::matrix<double> large(200, 200, 0.25);
  for (const auto& path : {npy, mtx}) {
    std::ofstream(path) << "old";
    const auto save_to_full_disk = [&] {
      const file_size_limit limit(1000);
      weft::save(path, large);
    };
    BOOST_CHECK_THROW(save_to_full_disk(), weft::io_error);
    BOOST_TEST(contents(path) == "old");
  }
  BOOST_TEST(file_count() == 2);
}

BOOST_AUTO_TEST_CASE(permissions_are_kept_or_come_from_the_umask) {
  const weft::matrix<int> m(1, 1, 7);
  std::ofstream(npy) << "old";
  weft::save(mtx, m);
  BOOST_TEST((fs::status(mtx).permissions() == fs::status(npy).permissions()));

  const auto unusual = fs::perms::owner_all | fs::perms::group_write;
  fs::permissions(npy, unusual);
  weft::save(npy, m);
  BOOST_TEST((fs::status(npy).permissions() == unusual));
}

BOOST_AUTO_TEST_CASE(symbolic_links_are_written_through) {
  fs::create_directory(folder / "inner");
  fs::create_symlink("inner/link", npy);
  fs::create_symlink("../target", folder / "inner/link");
  for (const int value : {1, 2}) {  // The first save makes the target, and the second replaces it.
    weft::save(npy, weft::matrix<int>(1, 1, value));
    BOOST_TEST(fs::is_symlink(npy));
    BOOST_TEST(weft::to_host(weft::load<int>(folder / "target")) == std::vector{value});
  }
}

BOOST_AUTO_TEST_CASE(the_extension_chooses_the_format_in_any_case) {
  weft::save(folder / "m.MTX", weft::matrix<int>(1, 1));
  BOOST_TEST(contents(folder / "m.MTX").starts_with("%%MatrixMarket"));
}

BOOST_AUTO_TEST_CASE(bad_paths_are_refused) {
  fs::create_directory(npy);
  fs::create_symlink(mtx, mtx);
  for (const auto& path : {folder / "m.csv", folder / "missing/m.npy", npy, mtx}) {
    BOOST_CHECK_EXCEPTION(weft::save(path, weft::matrix<int>(1, 1)), weft::io_error, [&](const weft::io_error& e) {
      return std::string(e.what()).starts_with("save: " + path.string() + ": ");
    });
  }
  BOOST_TEST(file_count() == 2);
}

BOOST_AUTO_TEST_SUITE_END()

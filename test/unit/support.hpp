// What the tests share: the policies, seeded random data, and matrices at random strides.
#pragma once

#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "weft/algorithms/copy.hpp"
#include "weft/containers/borrowed.hpp"
#include "weft/containers/transfers.hpp"

namespace support {

using weft::index;

using policies =
    boost::mpl::list<std::remove_const_t<decltype(weft::library)>, std::remove_const_t<decltype(weft::custom)>,
                     std::remove_const_t<decltype(weft::automatic)>>;

inline constexpr bool on_gpu = weft::detail::on_gpu;

/// Whether kernels run slowly: on the `cpu` back end, or under compute-sanitizer, for which test/sanitize says so.
inline bool slow() {
  static const bool said = std::getenv("WEFT_TEST_SLOW") != nullptr;
  return !on_gpu || said;
}

/// Whether they run more slowly still, under racecheck.
inline bool crawling() {
  const char* const tool = std::getenv("WEFT_TEST_SLOW");
  return tool != nullptr && std::string_view(tool) == "racecheck";
}

/// A size or a number of trials.
inline index scaled(index usually, index when_slow) { return slow() ? when_slow : usually; }
inline index scaled(index usually, index when_slow, index when_crawling) {
  return crawling() ? when_crawling : scaled(usually, when_slow);
}

/// For a precondition: whether it holds, and what to say if it does not.
inline boost::test_tools::assertion_result provided(bool holds, const char* otherwise) {
  boost::test_tools::assertion_result result(holds);
  result.message() << otherwise;
  return result;
}

inline boost::test_tools::assertion_result at_full_speed(boost::unit_test::test_unit_id /*test*/) {
  return provided(!slow(), "it would take too long");
}

/// Passes if an exception's message holds `words`.
inline auto says(std::string_view words) {
  return [words](const std::exception& e) {
    const bool found = std::string_view(e.what()).find(words) != std::string_view::npos;
    if (!found) BOOST_ERROR("the message was: " << e.what());
    return found;
  };
}

class random_source {
 public:
  explicit random_source(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  index between(index low, index high) {
    return low + static_cast<index>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }
  double real(double low, double high) { return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// A size from 1 to `most`, as likely to be small as large.
  index size(index most) { return between(1, std::max<index>(1, most >> between(0, 5))); }

 private:
  std::mt19937_64 engine_;
};

/// A row-major matrix on the host.
template <class T>
struct table {
  index rows;
  index cols;
  std::vector<T> values;

  T operator()(index i, index j) const { return values[static_cast<std::size_t>(i * cols + j)]; }
  weft::matrix<T> on_device() const { return weft::to_device(values, rows, cols); }
};

template <class F>
auto tabulate(index rows, index cols, F f) {
  table<decltype(f(index{}, index{}))> result{rows, cols, {}};
  result.values.reserve(static_cast<std::size_t>(rows * cols));
  for (index i = 0; i < rows; ++i) {
    for (index j = 0; j < cols; ++j) result.values.push_back(f(i, j));
  }
  return result;
}

/// Whole numbers from `low` to `high`, which every type sums exactly if they are small.
template <class T>
table<T> random_table(random_source& random, index rows, index cols, index low, index high) {
  return tabulate(rows, cols, [&](index, index) {
    const index value = random.between(low, high);
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<T>(value);
    } else {
      return T(static_cast<float>(value));
    }
  });
}

/// A table in device memory at a random offset and random strides: either way round, padded, spaced out or reversed.
/// The elements between are `gap`.
template <class T>
class scattered {
 public:
  scattered(random_source& random, const table<T>& contents, T gap)
      : rows_(contents.rows), cols_(contents.cols), gap_(gap) {
    const bool by_columns = random.between(0, 1) == 1;
    const index inner = random.between(0, 3) == 0 ? 2 : 1;
    const index outer = inner * (by_columns ? rows_ : cols_) + random.between(0, 1) * random.between(0, 5);
    row_stride_ = by_columns ? inner : outer;
    col_stride_ = by_columns ? outer : inner;
    origin_ = random.between(0, 1) * random.between(0, 5);
    length_ = origin_ + rows_ * row_stride_ + cols_ * col_stride_ + 1;
    if (rows_ > 0 && random.between(0, 7) == 0) {
      origin_ += (rows_ - 1) * row_stride_;
      row_stride_ = -row_stride_;
    }
    memory_ = weft::to_device(laid_out(contents));
  }

  weft::matrix_view<T> view() { return {memory_.data() + origin_, rows_, cols_, row_stride_, col_stride_}; }

  /// Whether the view holds `expected` and every gap is untouched.
  bool holds(const table<T>& expected) const { return weft::to_host(memory_) == laid_out(expected); }

 private:
  std::vector<T> laid_out(const table<T>& contents) const {
    std::vector<T> all(static_cast<std::size_t>(length_), gap_);
    for (index i = 0; i < rows_; ++i) {
      for (index j = 0; j < cols_; ++j) {
        all[static_cast<std::size_t>(origin_ + i * row_stride_ + j * col_stride_)] = contents(i, j);
      }
    }
    return all;
  }

  index rows_;
  index cols_;
  T gap_;
  index row_stride_;
  index col_stride_;
  index origin_;
  index length_;
  weft::vector<T> memory_;
};

/// The map x -> scale * x + shift. Composing such maps is associative and does not commute.
struct affine {
  WEFT_HOST_DEVICE constexpr affine(std::uint32_t s, std::uint32_t t) : scale(s), shift(t) {}  // No default on purpose.
  friend bool operator==(const affine&, const affine&) = default;

  std::uint32_t scale;
  std::uint32_t shift;
};

struct then {
  WEFT_HOST_DEVICE affine operator()(affine f, affine g) const {
    return {f.scale * g.scale, f.shift * g.scale + g.shift};
  }
};

inline affine random_affine(random_source& random) {
  return {static_cast<std::uint32_t>(random.bits() | 1), static_cast<std::uint32_t>(random.bits())};
}

}  // namespace support

/// Checks the elements of a container or view against a list.
#define CHECK_ELEMENTS(x, ...)                                                          \
  do {                                                                                  \
    const auto actual_elements = weft::to_host(x);                                      \
    const decltype(actual_elements) expected_elements __VA_ARGS__;                      \
    BOOST_TEST(actual_elements == expected_elements, boost::test_tools::per_element()); \
  } while (false)

// Multiplies a square matrix by itself under each policy, checks that they agree, and prints the product's sum. Then
// takes it as a graph, and finds all its shortest paths.
// Usage: tour [file.mtx | file.npy]. With no file, it generates the matrix.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <exception>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>
#include <weft/weft.hpp>

#include "timing.hpp"

namespace {

namespace views = weft::views;

#ifdef WEFT_BACKEND_CUDA
constexpr weft::index generated_width = 4096;
constexpr weft::index widest_compared = weft::infinity<weft::index>;
#else
// Here `custom` runs each block on host threads and `library` is a plain pipeline. Only `automatic` is quick.
constexpr weft::index generated_width = 300;
constexpr weft::index widest_compared = 300;
#endif

/// Whole numbers so small that a float product of them is exact.
WEFT_FUNCTOR(digit, (weft::index row, weft::index col) { return static_cast<float>((row * row + 3 * col) % 10); });

WEFT_FUNCTOR(magnitude, (double x) { return std::fabs(x); });

/// Whether two sums of products differ by more than rounding can explain.
WEFT_FUNCTOR(
    beyond_rounding,
    (double x, double y, double allowed) { return std::isfinite(allowed) && !(std::fabs(x - y) <= allowed); });

/// How many elements of `x` and `y`, which should both be `a` times `a`, disagree. Only doubles may round here.
template <class T>
std::int64_t disagreements(weft::matrix_view<const T> a, const weft::matrix<T>& x, const weft::matrix<T>& y) {
  if constexpr (std::is_same_v<T, double>) {
    const auto sizes = weft::transform(a, magnitude{});
    const double relative = 2 * static_cast<double>(a.cols()) * std::numeric_limits<double>::epsilon();
    const auto allowed = relative * (weft::matmul(sizes, sizes) + std::numeric_limits<double>::min());
    return weft::reduce(views::zip_transform(beyond_rounding{}, x, y, allowed));
  } else {
    return weft::reduce(views::zip_transform(std::not_equal_to{}, x, y));
  }
}

template <class T, weft::policy Policy>
weft::matrix<T> timed_square(const char* label, const Policy& policy, weft::matrix_view<const T> a) {
  weft::matrix<T> product(a.rows(), a.cols());
  const double time = milliseconds([&] { weft::matmul(policy, a, a, product); });
  std::cout << "  " << std::left << std::setw(9) << label << std::right << std::fixed << std::setprecision(3)
            << std::setw(11) << time << " ms\n";
  return product;
}

/// Returns `a` times `a`. Throws if the policies disagree on it.
template <class T>
weft::matrix<T> square_under_each_policy(weft::matrix_view<const T> a) {
  const auto by_library = timed_square("library", weft::library, a);
  const auto by_custom = timed_square("custom", weft::custom, a);
  const auto by_portable = timed_square("portable", weft::custom.portable(), a);
  auto product = timed_square("automatic", weft::automatic, a);
  const auto wrong = disagreements(a, by_library, product) + disagreements(a, by_custom, product) +
                     disagreements(a, by_portable, product);
  if (wrong > 0) throw std::runtime_error("the policies disagree in " + std::to_string(wrong) + " places");
  std::cout << "The policies agree.\n";
  return product;
}

template <class T>
void square(const std::string& name, const weft::matrix<T>& a, const char* type) {
  const weft::index width = std::min(a.rows(), widest_compared);
  std::cout << name << " is " << a.rows() << 'x' << a.cols() << ", and is multiplied by itself in " << type << ".\n";
  if (width < a.rows()) std::cout << "Its first " << width << " rows and columns, under each policy:\n";
  auto product = square_under_each_policy<T>(views::submatrix(a, 0, 0, width, width));
  if (width < a.rows()) {
    std::cout << "All of it:\n";
    product = timed_square<T>("automatic", weft::automatic, a);
  }
  const std::conditional_t<std::is_integral_v<T>, std::int64_t, double> zero = 0;
  std::cout << "Sum of the product: " << std::defaultfloat << std::setprecision(15) << weft::reduce(product, zero)
            << '\n';
}

/// Whether an element of `a` times `a`, or their sum, might leave int64. The sum of |a| times |a| bounds them all, and
/// takes only two products with a vector.
bool could_wrap(const weft::matrix<double>& a) {
  constexpr double limit = 0x1p63 * (1 - 1e-10);  // Less what the bound itself may lose to rounding.
  const auto sizes = weft::transform(a, magnitude{});
  return weft::reduce(weft::matmul(sizes, weft::matmul(sizes, weft::vector<double>(a.cols(), 1)))) >= limit;
}

/// The values of a sound file as int64, unless one is a fraction or too large. Going through double would round them.
std::optional<weft::matrix<std::int64_t>> load_whole_numbers(const std::string& path) {
  try {
    return weft::load<std::int64_t>(path);
  } catch (const weft::io_error&) {
    return std::nullopt;
  }
}

WEFT_FUNCTOR(edge_length, (double x) { return x == 0 ? weft::infinity<double> : x; });

template <class Length>
void shortest_paths(const weft::matrix<double>& a, const char* type) {
  std::cout << "As a graph, with 0 for no edge, its shortest paths are found in " << type << ".\n";
  weft::matrix<Length> lengths = a | views::transform(edge_length{});  // An infinity becomes the largest integer.
  try {
    weft::closure(lengths, lengths, weft::min_plus{});
  } catch (const weft::value_error&) {
    std::cout << "There are none: it has a negative cycle.\n";
    return;
  }
  auto found = weft::to_host(lengths);
  std::erase(found, weft::infinity<Length>);
  const std::conditional_t<std::is_integral_v<Length>, std::int64_t, double> zero = 0;
  std::cout << "Pairs with a path: " << found.size() << '\n';
  if (found.empty()) return;
  std::cout << "The longest is " << std::ranges::max(found) << ", and they sum to "
            << std::accumulate(found.begin(), found.end(), zero) << '\n';
}

void tour_file(const std::string& path) {
  const auto a = weft::load<double>(path);
  if (a.rows() != a.cols()) {
    throw std::runtime_error(path + " is " + std::to_string(a.rows()) + "x" + std::to_string(a.cols()) +
                             "; only a square matrix can be multiplied by itself");
  }
  const auto whole = load_whole_numbers(path);
  if (!whole) {
    square(path, a, "double");
  } else if (could_wrap(a)) {
    square(path, a, "double, since int64 could wrap");
  } else {
    square(path, *whole, "int64");
  }
  // A shortest path leaves each node at most once.
  if (whole && weft::reduce(weft::max(weft::rows(weft::transform(a, magnitude{})))) < weft::infinity<int>) {
    shortest_paths<int>(a, "int32");
  } else {
    shortest_paths<double>(a, "double");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2) throw std::runtime_error("give one .mtx or .npy file, or none");
  if (argc == 2) {
    tour_file(argv[1]);
  } else {
    const weft::matrix<float> a = views::generate(generated_width, generated_width, digit{});
    square("A generated matrix", a, "float");
    shortest_paths<int>(weft::matrix<double>(a), "int32");
  }
} catch (const std::exception& error) {
  std::cerr << "tour: " << error.what() << '\n';
  return 1;
}

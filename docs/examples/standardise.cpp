// Gives each column of a matrix mean 0 and variance 1.
// Usage: standardise [file.npy | file.mtx], such as the handwritten digits. With no file, it uses a small matrix.
#include <cmath>
#include <exception>
#include <iomanip>
#include <iostream>
#include <weft/weft.hpp>

namespace views = weft::views;

int main(int argc, char** argv) try {
  auto x = argc > 1 ? weft::load<double>(argv[1]) : weft::matrix<double>{{1, 5, 0}, {2, 5, 0}, {3, 5, 0}, {4, 5, 8}};
  if (x.rows() == 1) x = views::transpose(x);  // A list of numbers loads as one row.

  const auto means = weft::mean(weft::cols(x));
  const auto variances = weft::variance(weft::cols(x));
  if (!std::isfinite(weft::max(variances))) throw weft::value_error("standardise: the values must be finite");
  const weft::matrix<double> scores = where(as_row(variances) > 0, (x - as_row(means)) / as_row(sqrt(variances)), 0);

  std::cout << "Columns: " << x.cols() << ", of which " << weft::count_if(variances == 0) << " constant\n";
  std::cout << "The squares of the result sum to " << std::llround(weft::reduce(scores * scores)) << '\n';
  std::cout << "The furthest element is " << std::fixed << std::setprecision(2) << weft::max(scores)
            << " deviations above its mean\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

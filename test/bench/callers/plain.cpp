// What test/bench/build_costs times with the C++ compiler.
#include <weft/weft.hpp>

weft::vector<float> sorted_row_sums(const weft::matrix<float>& a, const weft::matrix<float>& b) {
  const auto product = weft::matmul(a, b);
  auto sums = weft::reduce(weft::rows(product));
  weft::sort(sums);
  return sums;
}

// Multiplies square int matrices of ones, so that every element of the product is the width.
//
// The mistakes: keeping the matrices on the stack, where three of them overflow 1 MB soon after width 288, and
// launching width / 16 blocks each way, which misses the edges unless the width is a multiple of 16. A weft::matrix
// keeps its elements in device memory, and matmul takes any shape and sizes its own grid.
#include <exception>
#include <iomanip>
#include <iostream>
#include <weft/weft.hpp>

#include "timing.hpp"

void multiply_ones(weft::index width) {
  const weft::matrix<int> a(width, width, 1);
  const weft::matrix<int> b(width, width, 1);
  weft::matrix<int> c(width, width);
  const double time = milliseconds([&] { weft::matmul(a, b, c); });

  const int least = weft::reduce(c, weft::infinity<int>, weft::minimum{});
  const int greatest = weft::reduce(c, -weft::infinity<int>, weft::maximum{});
  std::cout << "Width " << width << ": least element " << least << ", greatest " << greatest << ", in " << std::fixed
            << std::setprecision(3) << time << " ms\n";
}

int main() try {
  multiply_ones(288);
  multiply_ones(289);
#ifdef WEFT_BACKEND_CUDA
  multiply_ones(16384);
#endif
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

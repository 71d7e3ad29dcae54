// Fills two int matrices by row and by column, and adds them.
//
// The mistake: passing a host array such as `int a[16][16]` to a kernel, which cannot read it. Weft's algorithms take
// only device containers and views. A C array or a std::vector does not compile, and the message names to_device.
#include <exception>
#include <iostream>
#include <weft/weft.hpp>

namespace views = weft::views;

WEFT_FUNCTOR(by_row, (weft::index row, weft::index /*col*/) { return static_cast<int>(100 * row); });

WEFT_FUNCTOR(by_column, (weft::index /*row*/, weft::index col) { return static_cast<int>(col); });

void fill_and_add(weft::index rows, weft::index cols) {
  const weft::matrix<int> a = views::generate(rows, cols, by_row{});
  const weft::matrix<int> b = views::generate(rows, cols, by_column{});
  const weft::matrix<int> c = a + b;

  std::cout << rows << 'x' << cols << " of 100 * row + column sums to " << weft::reduce(c) << ", and ends with\n"
            << views::submatrix(c, rows - 2, cols - 4, 2, 4) << '\n';
}

int main() try {
  fill_and_add(16, 16);
  fill_and_add(17, 33);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

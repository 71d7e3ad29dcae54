// A summed-area table, from which four look-ups give the sum of any block. Plain C++: it needs no nvcc.
#include <exception>
#include <iostream>
#include <weft/weft.hpp>

int main() try {
  const weft::matrix<int> image{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};

  auto table = weft::inclusive_scan(weft::rows(image));  // Of 64-bit sums.
  weft::inclusive_scan(weft::cols(table), table);
  std::cout << table << '\n';

  const auto up_to = [&](weft::index row, weft::index col) { return weft::get(table, row, col); };
  std::cout << "The 2x2 block at (1, 1) sums to " << up_to(2, 2) - up_to(0, 2) - up_to(2, 0) + up_to(0, 0) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Adds every element of one vector to every element of another.
//
// The mistake: replicating both inputs to the length of the output, or launching once for each element of the first,
// with / and % worked out by hand. views::outer stores nothing and does that arithmetic itself, so the copy below is
// one kernel, and an output of the wrong length throws.
#include <exception>
#include <functional>
#include <iostream>
#include <weft/weft.hpp>

namespace views = weft::views;

int main() try {
  const weft::vector<int> a{1, 2, 3};
  const weft::vector<int> b{10, 20, 30, 40, 50};
  weft::vector<int> sums(a.size() * b.size());
  weft::copy(views::flatten(views::outer(a, b, std::plus{})), sums);

  std::cout << sums << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

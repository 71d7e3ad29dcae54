// Adds every element of one thrust::device_vector to every element of another.
//
// The mistake: replicating both inputs to the length of the output, or launching once for each element of the first,
// with / and % worked out by hand. views::outer stores nothing and does that arithmetic itself, so the copy below is
// one kernel, and an output of the wrong length throws.
#include <thrust/device_vector.h>

#include <exception>
#include <functional>
#include <iostream>
#include <weft/weft.hpp>

namespace views = weft::views;

int main() try {
  const thrust::device_vector<int> a{1, 2, 3};
  const thrust::device_vector<int> b{10, 20, 30, 40, 50};
  thrust::device_vector<int> sums(a.size() * b.size());
  weft::copy(views::flatten(views::outer(a, b, std::plus{})), sums);

  std::cout << weft::vector_view(sums) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

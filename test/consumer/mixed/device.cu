#include "shared_call.hpp"

#ifndef PART
#define PART older
#endif

/// 54 + 600. This file is compiled for two architectures, and both compile the same kernel for `v * 100`.
std::int64_t PART() {
  const weft::vector<int> v{1, 2, 3};
  return sum_of_square() + weft::reduce(v * 100);
}

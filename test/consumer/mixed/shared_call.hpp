#pragma once

#include <cstdint>
#include <weft/weft.hpp>

/// The same calls from every file. The sum of [[1, 2], [3, 4]] squared is 54.
static std::int64_t sum_of_square() {
  const weft::matrix<int> a{{1, 2}, {3, 4}};
  return weft::reduce(weft::matmul(weft::custom, a, a));
}

std::int64_t older();
std::int64_t newer();

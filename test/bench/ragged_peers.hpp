// CUB on ragged lines, for the plain C++ of ragged.cpp. Each queues its work on the default stream.
#pragma once

#include <cstddef>

namespace bench {

struct ragged_peers {
  void* workspace;
  std::size_t room;
  int elements;
  int lines;
  const int* offsets;
  const int* keys;  ///< The line of each element.

  void sums(const float* x, float* out) const;
  void scans(const float* x, float* out) const;
  void segmented_sort(const float* x, float* out) const;

  /// Sorts by value, and then by line. `spare` is for two copies of the keys, and one of the values.
  void two_sorts(const float* x, float* out, int* spare) const;
};

}  // namespace bench

// Distinct values, histograms and searches as Thrust and CUB users write them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench {

/// Each function queues its work on the default stream. Their scratch memory is taken beforehand, and is not timed.
struct program_peers {
  char* workspace;
  std::size_t room;

  /// For int and float. `sorted` is more scratch memory.
  template <class T>
  void unique_counts(const T* x, int n, T* sorted, T* values, int* counts, int* runs) const;
  void histogram(const float* x, int n, int* counts, int bins, float low, float high) const;
  static void lower_bound(const float* sorted, int length, const float* values, int n, std::int64_t* out);
};

}  // namespace bench

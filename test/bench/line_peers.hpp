// Row and column algorithms as Thrust, CUB and cuBLAS users write them, on a dense row-major matrix of floats.
#pragma once

#include <cstddef>

namespace bench {

/// Each function queues its work on the default stream. Their scratch memory is taken beforehand, and is not timed.
struct line_peers {
  const float* x;
  int rows;
  int cols;
  char* workspace;
  std::size_t room;

  void sum_by_key(bool of_columns, float* sums) const;
  void segmented_sum(float* sums) const;
  /// Writes an int and a float for each row: the position of its minimum, and that minimum.
  void segmented_argmin(void* pairs) const;
  void scan_by_key(float* out) const;
  void whole_scan(float* out) const;
  void segmented_sort(float* out) const;
  void doubled(float* out) const;
  void outer_sum(const float* a, const float* b, float* out) const;
  void transpose(float* out) const;
  void geam_transpose(float* out) const;
};

/// Thrust's calls on a whole vector, with its default settings.
namespace thrust_calls {
float sum(const float* x, int n);
std::ptrdiff_t argmin(const float* x, int n);
void scan(const float* x, int n, float* out);
void sort(float* x, int n);
void doubled(const float* x, int n, float* out);
}  // namespace thrust_calls

}  // namespace bench

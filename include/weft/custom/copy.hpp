// The elementwise kernel behind copy, fill and transform.
#pragma once

#include <bit>
#include <cstdint>

#include "weft/block/launch.hpp"
#include "weft/core/jobs.hpp"

namespace weft::detail {

/// A block takes `batch` runs of `threads` elements. A run is 2^`width_bits` wide and as tall as that leaves, so a
/// narrow matrix keeps every thread busy with no division for each element.
template <class From, class To>
struct copy_kernel {
  using value = typename To::value_type;
  static constexpr int threads = on_gpu ? 256 : 32;
  static constexpr int batch = sizeof(value) <= 4 ? 8 : (sizeof(value) <= 16 ? 4 : 1);

  From from;
  To to;
  extent shape;
  bool flipped;  ///< The threads' rows are the operands' columns.
  int width_bits;
  extent step;  ///< From one of a thread's elements to the next.

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const int width = 1 << width_bits;
    const index row =
        block.block_row() * max_of<index>(threads >> width_bits, step.rows * batch) + (block.thread() >> width_bits);
    const index col = block.block_col() * max_of<index>(width, step.cols * batch) + (block.thread() & (width - 1));
    const index i = flipped ? col : row;
    const index j = flipped ? row : col;
    const extent by = flipped ? step.transposed() : step;
    const auto inside = [&](int n) { return i + n * by.rows < shape.rows && j + n * by.cols < shape.cols; };
    if (inside(batch - 1)) {
      slots<value, batch> values;  // All the loads are in flight before the first store.
      WEFT_UNROLL
      for (int n = 0; n < batch; ++n) values[n] = convert<value>(from(i + n * by.rows, j + n * by.cols));
      WEFT_UNROLL
      for (int n = 0; n < batch; ++n) to(i + n * by.rows, j + n * by.cols) = values[n];
    } else {
      WEFT_ROLLED
      for (int n = 0; inside(n); ++n) {
        to(i + n * by.rows, j + n * by.cols) = convert<value>(from(i + n * by.rows, j + n * by.cols));
      }
    }
  }
};

template <class From, class To>
void run_custom(call& owner, const copy_job<From, To>& job) {
  using kernel = copy_kernel<From, To>;
  const bool flipped = runs_down(job.to, job.shape);
  const extent walked = flipped ? job.shape.transposed() : job.shape;
  const int width =
      static_cast<int>(std::bit_ceil(static_cast<std::uint64_t>(min_of<index>(walked.cols, kernel::threads))));
  const int height = kernel::threads / width;
  const bool long_rows = walked.cols >= 4 * kernel::threads * kernel::batch || walked.rows < kernel::batch * height;
  const extent step = long_rows ? extent{0, width} : extent{height, 0};
  owner.took("elementwise kernel");
  launch(owner,
         blocks<kernel::threads>(ceil_div(walked.rows, height * (long_rows ? 1 : kernel::batch)),
                                 ceil_div(walked.cols, width * (long_rows ? kernel::batch : 1))),
         kernel{job.from, job.to, job.shape, flipped, std::countr_zero(static_cast<unsigned>(width)), step});
}

}  // namespace weft::detail

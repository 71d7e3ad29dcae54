// The kernel behind lower_bound.
#pragma once

#include "weft/detail/device/jobs.hpp"
#include "weft/detail/device/words.hpp"

namespace weft::detail {

/// A block keeps evenly spaced samples of the sorted vector in shared memory, where the first steps of each search are
/// several times as quick. They lie as a heap, so that the samples of one step are spread over the banks.
template <class Sorted, class Values, class Less>
struct lower_bound_kernel {
  using sample = typename Sorted::value_type;
  using value = typename Values::value_type;
  static constexpr int threads = on_gpu ? 512 : 32;
  static constexpr int together = sizeof(value) > 8 ? 1 : 4;  ///< Searches whose loads a thread has in flight.
  static constexpr int most_levels = max_of(1, (on_gpu ? 16 : 6) - bits_for(sizeof(sample)));
  static constexpr int resident_blocks = 2;
  struct shared {
    slots<sample, 1 << most_levels> heap;
  };

  lower_bound_job<Sorted, Values, Less> job;
  int levels;
  index step;  ///< Between samples. The last element stands in for those that 2^`levels` steps would need beyond it.
  int section_length;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const auto sorted_at = [&](index n) { return job.sorted(0, min_of(n, job.length - 1)); };
    for (int node = block.thread() + 1; node < 1 << levels; node += threads) {
      const int level = highest_bit(node);
      s.heap[node] = sorted_at(((2 * (node - (1 << level)) + 1) << (levels - level - 1)) * step - 1);
    }
    block.sync();

    const index begin = block.number() * section_length;
    const index end = min_of(begin + section_length, job.shape.size());
    WEFT_ROLLED
    for (index first = begin + block.thread(); first < end; first += threads * together) {
      slots<value, together> wanted;
      index* to[together];
      int node[together];
      WEFT_UNROLL
      for (int k = 0; k < together; ++k) {
        const index n = min_of(first + k * threads, end - 1);
        const index row = job.shape.rows == 1 ? 0 : n / job.shape.cols;
        wanted[k] = job.from(row, n - row * job.shape.cols);
        to[k] = &job.to(row, n - row * job.shape.cols);
        node[k] = 1;
      }
      WEFT_ROLLED
      for (int level = 0; level < levels; ++level) {
        WEFT_UNROLL
        for (int k = 0; k < together; ++k) node[k] = 2 * node[k] + (job.less(s.heap[node[k]], wanted[k]) ? 1 : 0);
      }
      index place[together];
      WEFT_UNROLL
      for (int k = 0; k < together; ++k) place[k] = (node[k] - (1 << levels)) * step;
      WEFT_ROLLED
      for (index left = step; left > 1; left -= left / 2) {
        WEFT_UNROLL
        for (int k = 0; k < together; ++k)
          place[k] += job.less(sorted_at(place[k] + left / 2 - 1), wanted[k]) ? left / 2 : 0;
      }
      WEFT_UNROLL
      for (int k = 0; k < together; ++k) {
        if (first + k * threads < end) *to[k] = min_of(place[k], job.length);
      }
    }
  }
};

/// Finishes a search from the result of one among every `step`th element. `step` is a power of two.
template <class Job>
struct refine_bound {
  Job job;
  int step;

  WEFT_DEVICE void operator()(index n) const {
    const index row = job.shape.rows == 1 ? 0 : n / job.shape.cols;
    const auto wanted = job.from(row, n - row * job.shape.cols);
    index& result = job.to(row, n - row * job.shape.cols);
    index place = result * step;
    for (int half = step / 2; half > 0; half /= 2) {
      place += place + half <= job.length && job.less(job.sorted(0, place + half - 1), wanted) ? half : 0;
    }
    result = place;
  }
};

}  // namespace weft::detail

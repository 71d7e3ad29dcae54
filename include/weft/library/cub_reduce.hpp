// Merges stored sums by CUB, whose bits repeat but which does not keep the order.
#pragma once

#include <cub/device/device_segmented_reduce.cuh>

#include "weft/detail/device/folds/fold.hpp"
#include "weft/library/iterators.hpp"
#include "weft/library/pipeline.hpp"

namespace weft::detail {

// CUB needs an identity, and folds have none. So it is given sums that may be absent.

template <class Sum>
struct read_present {
  const Sum* sums;

  WEFT_DEVICE maybe<Sum> operator()(index n) const { return sums[n]; }
};

template <class Fold>
struct merge_present {
  using sum = maybe<typename Fold::sum>;

  Fold fold;

  WEFT_DEVICE sum operator()(sum x, const sum& y) const {
    if (y.has_value()) append(fold, x, *y);
    return x;
  }
};

template <class Sum, class Sink>
struct sink_present {
  Sink sink;

  WEFT_DEVICE void operator()(index line, const maybe<Sum>& total) const { sink(line, *total); }
};

struct line_start {
  index length;

  WEFT_DEVICE index operator()(index line) const { return line * length; }
};

/// Queues the job, whose sums are dense and count in an int, and returns true if CUB suits it.
template <class Sum, class Fold, class Sink>
bool try_cub_reduce([[maybe_unused]] const call& caller,
                    [[maybe_unused]] const fold_job<strided<const Sum>, Fold, Sink>& job) {
  if constexpr (Fold::commutes && sizeof(Sum) <= 64) {
    // A line has one block. Fewer sums would leave it idle, and more would let each thread's float sum drift.
    constexpr index block_threads = 256;
    const index length = job.shape.cols;
    if (job.from.col_stride != 1 || length < block_threads || length > 64 * block_threads) return false;

    const auto count = static_cast<int>(job.shape.rows);
    const auto items = reading<maybe<Sum>>(read_present<Sum>{job.from.data});
    const auto totals = writing(sink_present<Sum, Sink>{job.sink});
    const kernel_only<maybe<Sum>, merge_present<Fold>> merge{{job.fold}};
    const auto starts = reading<index>(line_start{length});
    const cudaStream_t stream = or_legacy(caller.stream());
    caller.took("cub::DeviceSegmentedReduce");
    with_workspace(caller, [&](void* workspace, std::size_t& bytes) {
      return cub::DeviceSegmentedReduce::Reduce(workspace, bytes, items, totals, count, starts, starts + 1, merge,
                                                maybe<Sum>{}, stream);
    });
    return true;
  } else {
    return false;
  }
}

}  // namespace weft::detail

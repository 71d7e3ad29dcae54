// The kernel behind histogram.
#pragma once

#include "weft/custom/load/sweep.hpp"
#include "weft/detail/device/jobs.hpp"

namespace weft::detail {

/// A block counts its section in shared memory. Bins past those go straight to device memory.
template <class Bins>
struct count_kernel {
  static constexpr int threads = on_gpu ? 512 : 32;
  static constexpr int own_bins = on_gpu ? 16384 : 16;
  static constexpr int resident_blocks = 3;
  struct shared {
    slots<unsigned, own_bins + 1> counts;  ///< One more takes all the rest, which saves a branch.
  };

  count_job<Bins> job;
  int section_length;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const int held = min_of(job.count, own_bins);
    for (int bin = block.thread(); bin <= held; bin += threads) s.counts[bin] = 0;
    block.sync();
    auto* const totals = reinterpret_cast<std::uint64_t*>(job.counts);
    const index begin = block.number() * section_length;
    sweep(block, job.from, 0, begin, static_cast<int>(min_of<index>(job.length - begin, section_length)), [&](int bin) {
      block.atomic_increment(&s.counts[min_of(bin, held)]);
      if (static_cast<unsigned>(bin - held) < static_cast<unsigned>(job.count - held))
        block.atomic_add(totals + bin, 1);
    });
    block.sync();
    for (int bin = block.thread(); bin < held; bin += threads) {
      if (s.counts[bin] != 0) block.atomic_add(totals + bin, s.counts[bin]);
    }
  }
};

}  // namespace weft::detail

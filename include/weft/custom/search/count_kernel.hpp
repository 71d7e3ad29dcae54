// The kernels behind histogram and bincount.
#pragma once

#include "weft/custom/load/sweep.hpp"
#include "weft/detail/device/jobs.hpp"

namespace weft::detail {

/// How many of the first bins a block counts in shared memory.
inline constexpr int own_bins = on_gpu ? 16384 : 16;

/// Counts a section. Past `own_bins`, the bins that a sample of the section shows get one of `Slots` more counters, by
/// a hash. So a frequent bin stays on the chip, and only rare ones are added to in device memory.
template <int Slots, class Bins>
struct count_kernel {
  static constexpr int threads = on_gpu ? 512 : 32;
  static constexpr int resident_blocks = Slots > 0 || widest_element<Bins> > 4 ? 2 : 3;
  struct shared {
    slots<unsigned, own_bins + 1 + Slots> counts;  ///< The one after the own bins takes the rest, which saves a branch.
    slots<unsigned, max_of(Slots, 1)> sampled;     ///< The bin of each slot, or 0.
  };

  count_job<Bins> job;
  int section_length;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const int held = min_of(job.count, own_bins);
    const index begin = block.number() * section_length;
    const auto length = static_cast<int>(min_of<index>(job.length - begin, section_length));
    auto* const totals = reinterpret_cast<std::uint64_t*>(job.counts);
    for (int bin = block.thread(); bin <= held + Slots; bin += threads) s.counts[bin] = 0;
    if constexpr (Slots > 0) {
      for (int slot = block.thread(); slot < Slots; slot += threads) s.sampled[slot] = 0;
    }
    block.sync();
    if constexpr (Slots > 0) {
      const int bin = job.from(0, begin + index{length} * block.thread() / threads);
      if (bin >= held && bin < job.count) block.atomic_max(&s.sampled[slot_of(bin)], static_cast<unsigned>(bin));
      block.sync();
    }
    sweep(block, job.from, 0, begin, length, [&](int bin) {
      if constexpr (Slots > 0) {
        if (bin >= held && bin < job.count) {
          if (s.sampled[slot_of(bin)] == static_cast<unsigned>(bin)) {
            block.atomic_increment(&s.counts[held + 1 + slot_of(bin)]);
          } else {
            block.atomic_add(totals + bin, 1);
          }
          return;
        }
      }
      block.atomic_increment(&s.counts[min_of(bin, held)]);
    });
    block.sync();
    for (int bin = block.thread(); bin < held; bin += threads) {
      if (s.counts[bin] != 0) block.atomic_add(totals + bin, s.counts[bin]);
    }
    if constexpr (Slots > 0) {
      for (int slot = block.thread(); slot < Slots; slot += threads) {
        if (s.sampled[slot] != 0) block.atomic_add(totals + s.sampled[slot], s.counts[held + 1 + slot]);
      }
    }
  }

  WEFT_DEVICE WEFT_INLINE static int slot_of(int bin) {
    return static_cast<int>((static_cast<unsigned>(bin) * 0x9E3779B1U >> 16) & (Slots - 1U));
  }
};

}  // namespace weft::detail

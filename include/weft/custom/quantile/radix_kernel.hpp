// The quantile of long rows.
#pragma once

#include "weft/custom/lines/prefix_sums.hpp"
#include "weft/custom/load/sweep.hpp"
#include "weft/detail/device/quantiles.hpp"

namespace weft::detail {

inline constexpr int digit_bits = 11;

/// What is known of the keys of a line's two ranks.
template <class Word>
struct radix_progress {
  Word prefix[2];  ///< The digits found so far, in place.
  index rank[2];   ///< Among the keys that start with those.
  std::uint64_t has_nan;
};

/// One pass of a radix select: it counts the next digit of the keys that start as a rank's does, and chooses that
/// rank's. A line of several sections needs a launch for each step, and between them its counts are in `totals`.
template <class From, class Real>
struct radix_select_kernel {
  using value = typename From::value_type;
  using word = key_word_t<value>;
  static constexpr int threads = on_gpu ? 256 : 64;
  static constexpr int digits = 1 << digit_bits;
  static constexpr int resident_blocks = 5;
  struct shared {
    slots<unsigned, 2 * digits> counts;
    slots<index, threads / warp_size> exchange;
    radix_progress<word> next;
  };

  quantile_job<From, Real> job;
  radix_progress<word>* progress;  ///< For each line, and at first zeros. So are the `totals`.
  std::uint64_t* totals;
  int section_length;
  int known_from;  ///< The lowest bit of the prefixes.
  bool counts;
  bool chooses;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const index line = block.block_row();
    const word low = progress[line].prefix[0];
    const word high = progress[line].prefix[1];
    if (counts) count(block, s, line, low, high);
    if (chooses) choose(block, s, line, low == high);
  }

 private:
  WEFT_DEVICE WEFT_INLINE bool is_first() const { return known_from == key_bits<value>; }
  WEFT_DEVICE WEFT_INLINE int shift() const { return max_of(0, known_from - digit_bits); }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void count(Block& block, shared& s, index line, word low, word high) const {
    const int used = low == high ? digits : 2 * digits;
    for (int n = block.thread(); n < used; n += threads) s.counts[n] = 0;
    block.sync();
    const word unknown = ~word{0} >> (8 * sizeof(word) - known_from);
    const int digit_from = shift();
    const index begin = block.block_col() * section_length;
    bool has_nan = false;
    sweep(block, job.from, line, begin, static_cast<int>(min_of<index>(job.shape.cols - begin, section_length)),
          [&](const value& x) {
            const word key = radix_key<word>(x);
            const word prefix = key & ~unknown;
            has_nan = has_nan || is_nan(x);
            if (prefix == low || prefix == high) {
              block.atomic_increment(
                  &s.counts[static_cast<int>((key & unknown) >> digit_from) + (prefix == low ? 0 : digits)]);
            }
          });
    if (block.any(has_nan) && block.thread() == 0) block.atomic_store(&progress[line].has_nan, 1);
    for (int n = block.thread(); n < used && !chooses; n += threads) {
      if (s.counts[n] != 0) block.atomic_add(&totals[line * 2 * digits + n], s.counts[n]);
    }
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void choose(Block& block, shared& s, index line, bool share_counts) const {
    constexpr int each = digits / threads;
    WEFT_ROLLED
    for (int which = 0; which < 2; ++which) {
      const index rank = !is_first() ? progress[line].rank[which] : (which == 0 ? job.rank : job.upper_rank());
      const int first = block.thread() * each + (share_counts ? 0 : which * digits);
      const auto count_of = [&](int k) {
        return static_cast<index>(counts ? s.counts[first + k] : totals[line * 2 * digits + first + k]);
      };
      index own = 0;
      for (int k = 0; k < each; ++k) own += count_of(k);
      const index through = sum_through_lane(block, own);
      index left = rank - (sum_warps(block, through, s.exchange).before + through - own);
      if (left >= 0 && left < own) {
        int k = 0;
        for (; left >= count_of(k); ++k) left -= count_of(k);
        s.next.prefix[which] = progress[line].prefix[which] | static_cast<word>(block.thread() * each + k) << shift();
        s.next.rank[which] = left;
      }
      block.sync();
    }
    for (int n = block.thread(); n < 2 * digits && !counts; n += threads) totals[line * 2 * digits + n] = 0;
    if (block.thread() != 0) return;
    s.next.has_nan = block.atomic_load(&progress[line].has_nan);
    progress[line] = s.next;
    if (shift() == 0) store_quantile(job, line, s.next.prefix[0], s.next.prefix[1], s.next.has_nan != 0);
  }
};

}  // namespace weft::detail

// The quantile of lines that fit a tile.
#pragma once

#include "weft/custom/lines/line_runs.hpp"
#include "weft/custom/load/staging.hpp"
#include "weft/detail/device/folds/fold.hpp"
#include "weft/detail/device/quantiles.hpp"

namespace weft::detail {

/// Holds a line's keys in registers, and finds the key of the lower rank a bit at a time, by counting those below a
/// bound. It stops as soon as a bound parts the two ranks.
template <class From, class Real>
struct bisect_kernel {
  using value = typename From::value_type;
  using word = key_word_t<value>;
  using staged = std::conditional_t<(sizeof(value) >= 4), value, std::conditional_t<half_like<value>, float, int>>;
  using size = usual_size<staged>;
  static constexpr int resident_blocks = is_strided<From> ? 8 : 5;
  static constexpr word last = ~word{0};

  struct span {
    word low;
    word high;
  };
  struct span_fold {
    WEFT_DEVICE span merge(const span& x, const span& y) const {
      return {min_of(x.low, y.low), max_of(x.high, y.high)};
    }
  };
  struct shared {
    typename size::storage tile_of_lines;
    tile<span, 1, size::threads> spans;
    tile<int, 1, size::threads> counts;
  };

  quantile_job<From, Real> job;  ///< With `from` as it lies in memory.
  line_plan plan;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const assignment work = plan.assignment_of(block.number());
    const seat place = plan.seat_of(block.thread());
    stage(block, job.from, plan.window_at(work, 0), plan.pad, s.tile_of_lines.data());
    staged_run<staged> run(plan, s.tile_of_lines.data(), place, work.length);
    const bool shares = plan.sharer_bits() > 0;
    run.for_each_line(block, plan, place.line, shares ? place.line + 1 : work.lines, [&](int line) {
      const bool seated = line < work.lines;
      const int own = seated ? run.size() : 0;
      const int runs = seated ? plan.runs_in(work.length) : 0;
      const auto merged = [&](const auto& fold, auto mine, auto& exchange) {
        return shares ? merge_runs<false>(block, plan, fold, mine, place, runs, exchange).total : mine;
      };

      word keys[size::each];
      span all{last, 0};
      for_each_key([&](int k) {
        keys[k] = k < own ? radix_key<word>(convert<value>(run[k])) : last;
        all = span_fold{}.merge(all, {keys[k], k < own ? keys[k] : 0});
      });
      all = merged(span_fold{}, all, s.spans);

      // The keys agree above the highest bit in which the least and the greatest differ.
      const word differing = seated ? all.low ^ all.high : 0;
      word bit = differing == 0 ? 0 : word{1} << highest_bit(differing);
      word found = bit == 0 ? all.low : all.low & ~(bit | (bit - 1));
      bool parted = false;
      while (shares ? block.any(bit != 0) : bit != 0) {
        const word bound = found | bit;
        int below[2] = {};
        for_each_key([&](int k) { below[k % 2] += keys[k] < bound ? 1 : 0; });
        const int total = merged(operator_fold<int, plus>{}, below[0] + below[1], s.counts);
        if (bit != 0 && total <= job.rank + 1) {
          found = bound;
          parted = total > job.rank;
        }
        bit = parted ? 0 : bit >> 1;
      }

      span beside{last, 0};  // The least key from `found` up, and the greatest below it.
      for_each_key(
          [&](int k) { beside = span_fold{}.merge(beside, keys[k] < found ? span{last, keys[k]} : span{keys[k], 0}); });
      beside = merged(span_fold{}, beside, s.spans);
      if (seated && place.run == 0) {
        store_quantile(job, work.first_line + line, parted ? beside.high : found, beside.low,
                       floating<value> && all.high == last);
      }
    });
  }

 private:
  template <class F>
  WEFT_DEVICE WEFT_INLINE void for_each_key(const F& f) const {
    WEFT_UNROLL
    for (int k = 0; k < size::each; ++k) {
      if ((k == 4 || k == 8 || k == 16) && k >= 1 << plan.run_bits) return;
      f(k);
    }
  }
};

}  // namespace weft::detail

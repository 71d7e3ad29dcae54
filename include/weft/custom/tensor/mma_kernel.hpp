// The main loop on mma.sync, for every card from sm_80. Blocks stay on the card and take tasks in turn, and the loads
// run one slice ahead of the multiplying, across partial products and tasks too.
#pragma once

#include "weft/block/context.hpp"
#include "weft/custom/tensor/mma_ring.hpp"
#include "weft/custom/tensor/nearest/epilogues.hpp"
#include "weft/detail/device/opaque.hpp"

namespace weft::detail::tensor::mma {

template <class Work>
struct loop;

template <class Method>
struct loop<work<Method>> {
  using shared = slices;
  using sum = typename Method::sum;
  using out = typename Method::out;
  static constexpr int run = per_16_bytes<out>;
  using layout = warp_layout<4, run>;

  work<Method> in;
  unsigned clusters;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const unsigned count = in.tasks.tasks(in.method.rounds(in.found));
    const auto first = static_cast<unsigned>(block.number() / 2);
    if (first >= count) return;
    const auto plan = in.method.plan(in.found);
    const int top = static_cast<int>(block.number() % 2) * block_rows;
    ring<layout> at(s, block.thread(), in.a, in.b);
    sum sums[128] = {};
    lagging last;
    // Each partial product is multiplied when the next is known. One more task takes the last one through, so that
    // there is one copy of the loop's code.
    bool drained = false;
    WEFT_ROLLED
    for (unsigned number = first; !drained; number += clusters) {
      const task next = in.tasks.at(number < count ? number : first);
      bool flushed = false;
      plan.for_each_partial(next, [&](const partial_product& partial) {
        if (drained) return;
        const source from = at.source_of(in, partial, in.a_line(next) + top, in.b_line(next));
        if (last.slices == 0) {
          at.load(0, from);
          at.load(1, from);
        } else {
          multiply(block, at, plan, last, from, sums);
          if (last.flushes) finish(block, plan, last, top + at.first_row(), at.first_col(), sums);
        }
        if constexpr (Method::takes_signs) {
          if (partial.shifts) shift_by_a_digit(sums);
        }
        last = {from,
                partial.slices.end - partial.slices.first,
                number,
                partial.weight,
                partial.a_is_signed,
                partial.b_is_signed,
                partial.flushes,
                flushed};
        flushed = flushed || partial.flushes;
        drained = number >= count;
      });
    }
    block.wait_for_copies();
  }

 private:
  /// The partial product whose first slice is loading.
  struct lagging {
    source from = {};
    int slices = 0;
    unsigned number = 0;  ///< Of its task.
    int weight = 0;
    bool a_is_signed = false;
    bool b_is_signed = false;
    bool flushes = false;
    bool flushed_before = false;
  };

  template <class Block, class Plan>
  __device__ WEFT_INLINE static void multiply(Block& block, ring<layout>& at, const Plan& plan, const lagging& last,
                                              const source& after, sum (&sums)[128]) {
    constexpr instruction kind = Method::multiplies;
    const auto with = [&](auto add) { at.add_slices(block, sums, add, last.slices, last.from, after); };
    if constexpr (kind == instruction::float_pieces) {
      plan.how.float_pieces == 2 ? with(in_pieces<2>{}) : with(in_pieces<3>{});
    } else if constexpr (!Method::takes_signs) {
      with(add<kind>{});
    } else if (last.a_is_signed) {
      last.b_is_signed ? with(add<kind, true, true>{}) : with(add<kind, true, false>{});
    } else {
      last.b_is_signed ? with(add<kind, false, true>{}) : with(add<kind>{});
    }
  }

  /// Of a thread's 16 sums in a row, how far the nth is from the first.
  __device__ static constexpr int offset_of(int n) { return layout::column_of(n / 2 * 8 + n % 2); }

  /// Which of a thread's sums is the nth in its ith row.
  __device__ static constexpr int place_of(int i, int n) {
    return 4 * (i / 2 * layout::across + n / 2) + i % 2 * 2 + n % 2;
  }

  /// Flushes the sums of a warp whose first is at (`row`, `col`) of the tile, and starts them again.
  template <class Block, class Plan>
  __device__ WEFT_INLINE void finish(Block& block, const Plan& plan, const lagging& last, int row, int col,
                                     sum (&sums)[128]) const {
    const task done = in.tasks.at(last.number);
    const int lane = recomputed(block.lane());
    row += lane / 4;
    col += lane % 4 * run;
    const destination<Method> to = in.destination_of(done, row, col, last.flushed_before, last.weight);
    const bool whole = to.col_stride == 1 && to.row_stride % run == 0 &&
                       reinterpret_cast<std::uintptr_t>(to.corner) % 16 == 0 && offset_of(15) < to.cols &&
                       !(Method::adds_atomically && done.shared);
    constexpr bool scales = Method::multiplies == instruction::float_pieces;
    [[maybe_unused]] float factors[16];
    if constexpr (scales) {
      WEFT_UNROLL
      for (int n = 0; n < 16; ++n) factors[n] = plan.factor(1, in.b.factor_of(in.b_line(done) + col + offset_of(n)));
    }
    // Registers have no index, so the rows move up in turn. Unrolled, the code would not fit the instruction cache.
    WEFT_ROLLED
    for (int i = 0; i < 8; ++i) {
      sum line[16];
      WEFT_UNROLL
      for (int n = 0; n < 16; ++n) {
        line[n] = sums[place_of(0, n)];
        if constexpr (scales)
          line[n] = line[n] * plan.factor(0, in.a.factor_of(in.a_line(done) + row + 8 * i)) * factors[n];
        WEFT_UNROLL
        for (int above = 0; above < 8; ++above) sums[place_of(above, n)] = above < 7 ? sums[place_of(above + 1, n)] : 0;
      }
      if (8 * i < to.rows) flush_line(block, line, to.corner + 8 * i * to.row_stride, to, whole);
    }
  }

  template <class Block>
  __device__ WEFT_INLINE void flush_line(Block& block, sum (&line)[16], out* first, const destination<Method>& to,
                                         bool whole) const {
    if (!whole) {
      flush_each(
          in.method, line, to, [&](int n) { return offset_of(n) < to.cols; },
          [&](int n) { return first + offset_of(n) * to.col_stride; });
      return;
    }
    slots<out, 16> values;
    if (to.has_old) {
      WEFT_UNROLL
      for (int n = 0; n < 16; n += run) block.load_wide(values.values + n, first + offset_of(n));
    }
    WEFT_UNROLL
    for (int n = 0; n < 16; ++n) values[n] = in.method.added(to.has_old ? values[n] : out{}, line[n], to.scale);
    WEFT_UNROLL
    for (int n = 0; n < 16; n += run) block.store_wide(first + offset_of(n), values.values + n);
  }
};

/// A pass of a shortlist. Each warp has 16 rows of the whole tile, as the epilogues want.
template <std::derived_from<scoring> Pass>
struct loop<Pass> {
  using shared = slices;

  Pass in;
  unsigned clusters;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    ring<warp_layout<1, 2>> at(s, block.thread(), in.a, in.b);
    const int top = static_cast<int>(block.number() % 2) * block_rows;
    const auto count = static_cast<int>(in.k_bytes / slice_bytes);
    WEFT_ROLLED
    for (auto number = static_cast<unsigned>(block.number() / 2); number < in.tasks.tasks(); number += clusters) {
      const sweep::column_strip strip = in.tasks.at(number);
      const auto tile_at = [&](int row) {
        source from = at.source_of(in, {}, row + top, strip.col);
        if (row >= strip.end_row) from.bytes = 0;
        return from;
      };
      block.wait_for_copies();  // The last strip's zeros must not land on this one's first slice.
      for (int half = 0; half < 2; ++half) at.load(half, tile_at(strip.first_row));
      const auto multiply = [&](int row, float (&sums)[128]) {
        WEFT_UNROLL
        for (float& x : sums) x = 0;
        at.add_slices(block, sums, add<instruction::half>{}, count, tile_at(row), tile_at(row + cluster_tile));
      };
      float sums[128];
      score_strip(in, strip, top + at.first_row(), block.lane(), sums, multiply);
    }
    block.wait_for_copies();
  }
};

}  // namespace weft::detail::tensor::mma

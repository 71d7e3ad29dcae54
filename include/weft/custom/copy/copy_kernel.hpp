// The elementwise kernel behind copy, fill and transform.
#pragma once

#include "weft/custom/load/patch.hpp"

namespace weft::detail {

/// How the threads of a copy share a matrix. Each takes packs down one column, or if there are too few rows along one.
struct copy_plan {
  bool along;
  int lane_bits;  ///< 2^this threads share a row.
  int step_bits;  ///< Going down, a thread's rows are 2^this apart.
  int turns;      ///< How many patches a thread takes.
  int alignment;  ///< A row's packs start at its first multiple of this many bytes. The elements around them go singly.

  /// The first row of the `n`th group of threads that share one, when each thread takes `each` packs. Going down,
  /// 2^`step_bits` neighbouring groups interleave their rows in one band.
  WEFT_HOST_DEVICE constexpr index first_row(index n, int each) const {
    if (along) return n;
    const index within_band = n & ((1 << step_bits) - 1);
    return (n - within_band) * each + within_band;
  }
};

template <int N, class From, class To>
struct copy_kernel {
  using value = typename To::value_type;
  static constexpr std::size_t widest = std::max(widest_element<From>, sizeof(value));
  static constexpr int threads = on_gpu ? 256 : 32;
  static constexpr int packs = packs_in_flight<N, widest>;
  static constexpr int thread_bits = bits_for(threads);
  static constexpr int pack_bits = bits_for(N);
  static constexpr int registers = 24 + memories_in<From> * packs * static_cast<int>(ceil_div(N * widest, 4));
  static constexpr int resident_blocks = widest > 16 ? 1 : std::clamp(256 / registers, 1, 4);
  static_assert(N == 1 || is_strided<To>);

  From from;
  To to;
  extent shape;
  copy_plan plan;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const int lanes = 1 << plan.lane_bits;
    const int lane = block.thread() & (lanes - 1);
    const int each = packs * plan.turns;
    const index block_row = block.block_row();
    const index block_col = block.block_col();
    // The rows that lie between those of one block belong to the next few blocks.
    const index own = (block_row << (thread_bits - plan.lane_bits)) + (block.thread() >> plan.lane_bits);
    const index row = plan.first_row(own, each);
    if (row >= shape.rows) return;
    const int rows =
        plan.along ? 1 : static_cast<int>(min_of<index>(((shape.rows - 1 - row) >> plan.step_bits) + 1, each));
    const int row_step = kept(plan.along ? 0 : 1 << plan.step_bits);

    int head = 0;
    if constexpr (N > 1) {
      const auto gap = static_cast<unsigned>(0 - reinterpret_cast<std::uintptr_t>(&to(row, 0))) & (plan.alignment - 1U);
      head = static_cast<int>(min_of<index>(gap / sizeof(value), shape.cols));
    }
    const index whole_packs = (shape.cols - head) >> pack_bits;
    const index first = (block_col << plan.lane_bits) * (plan.along ? each : 1) + lane;
    if (first < whole_packs) {
      const int count =
          plan.along ? static_cast<int>(min_of<index>(((whole_packs - 1 - first) >> plan.lane_bits) + 1, each)) : rows;
      copy_all(block, patch<N, packs>{row, head + first * N, row_step, kept(plan.along ? lanes * N : 0), count});
    }
    if constexpr (N > 1) {
      const int singles = block_col == 0 ? static_cast<int>(shape.cols - whole_packs * N) : 0;
      WEFT_ROLLED
      for (int n = lane; n < singles; n += lanes) {
        copy_all(block,
                 patch<1, sizeof(value) <= 2 ? 8 : packs>{row, n < head ? n : n + whole_packs * N, row_step, 0, rows});
      }
    }
  }

  template <class Block, class Patch>
  WEFT_DEVICE WEFT_INLINE void copy_all(Block& block, Patch part) const {
    WEFT_ROLLED
    for (; part.count > 0; part.count -= Patch::packs, part.row += Patch::packs * part.row_step,
                           part.col += Patch::packs * part.col_step) {
      if constexpr (is_strided<To>) {
        auto places = part.in(to);
        copy_patch<value>(block, from, part, [&](int /*p*/) { return places.take(); });
      } else {
        copy_patch<value>(block, from, part,
                          [&](int p) { return &to(part.row + p * part.row_step, part.col + p * part.col_step); });
      }
    }
  }
};

}  // namespace weft::detail

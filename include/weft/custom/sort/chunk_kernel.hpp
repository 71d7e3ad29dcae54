// The kernel that finds the first of each chunk for top_k, and the accessors that read the chosen chunks.
#pragma once

#include "weft/custom/lines/line_runs.hpp"
#include "weft/custom/load/staging.hpp"
#include "weft/detail/device/orders.hpp"

namespace weft::detail {

/// The element that comes first in an order. Among equals, any will do.
template <class T, class Less>
struct first_in_order {
  using sum = T;

  ordering<Less> order;

  WEFT_DEVICE WEFT_INLINE T open(const T& first) const { return first; }
  WEFT_DEVICE WEFT_INLINE void add(T& best, const T& x, int /*k*/) const {
    if (precedes(order, x, best)) best = x;
  }
  WEFT_DEVICE WEFT_INLINE T close(const T& best, int /*count*/, index /*position*/) const { return best; }
};

/// Each run of the plan is a chunk, and each block takes one tile.
template <class From, class Less>
struct chunk_kernel {
  using value = typename From::value_type;
  using size = usual_size<value>;
  static constexpr int resident_blocks = usual_residents<From, value>;
  struct shared {
    typename size::storage staged;
  };

  From memory;
  line_plan plan;
  first_in_order<value, Less> fold;
  strided<value> firsts;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const assignment work = plan.assignment_of(block.number());
    stage(block, memory, plan.window_at(work, 0), plan.pad, s.staged.data());
    const int length = plan.length_at(work, 0);
    value* const corner = &firsts(work.first_line, work.begin >> plan.run_bits);
    WEFT_ROLLED
    for (int chunk = block.thread(); chunk < size::elements >> plan.run_bits; chunk += size::threads) {
      const seat place = plan.seat_of(chunk);
      const staged_run<value> run(plan, s.staged.data(), place, length);
      if (place.line >= work.lines || run.empty()) continue;
      corner[place.line * firsts.row_stride + place.run * firsts.col_stride] =
          run.template fold<short_batch<value>>(block, fold);
    }
  }
};

/// The positions in a line of the elements that are left: the chosen chunks, and then those too few to be a chunk.
struct candidate_positions {
  strided<const index> chosen;
  int chunk_bits;
  index in_chosen;  ///< How many elements the chosen chunks have.
  index in_chunks;  ///< How many all the chunks have.

  WEFT_DEVICE WEFT_INLINE index operator()(index line, index n) const {
    if (n >= in_chosen) return in_chunks + (n - in_chosen);
    return (chosen(line, n >> chunk_bits) << chunk_bits) + (n & ((1 << chunk_bits) - 1));
  }
};

template <class From>
struct candidate_access {
  using value_type = typename From::value_type;

  From from;
  candidate_positions position;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index line, index n) const { return from(line, position(line, n)); }
};

/// Positions among the candidates, as positions in the line.
struct winner_access {
  using value_type = index;

  strided<const index> winners;
  candidate_positions position;

  WEFT_DEVICE WEFT_INLINE index operator()(index line, index n) const { return position(line, winners(line, n)); }
};

}  // namespace weft::detail

// top_k without sorting whole lines.
//
// Cut a line into chunks. Its first k elements in order all lie in the k chunks whose own first elements come first.
// So one pass finds the first of each chunk, a smaller top_k chooses among those, and only the chosen chunks are
// sorted. That reads the input about once, whatever the comparator and whatever the data.
#pragma once

#include "weft/custom/copy/copy.hpp"
#include "weft/custom/lines/line_runs.hpp"
#include "weft/custom/sort/sort.hpp"

namespace weft::detail {

/// Sorts each row of `numbers`. It is compiled into the library, so that no caller compiles a second sort.
void sort_chunk_numbers(const call& owner, strided<index> numbers, extent shape);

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

/// The chunk length that leaves the least to sort, as a power of two; 0 if sorting whole lines is as quick.
template <class T>
int chunk_bits_for(extent shape, index keep) {
  // Below this many elements, the further launches cost more than they save.
  constexpr index least_size = on_gpu ? 1 << 15 : 0;
  const int bits = min_of(bits_for(shape.cols / keep) / 2, bits_for(staged_each<T>));
  return bits >= 2 && shape.cols >= 12 * keep && shape.size() >= least_size ? bits : 0;
}

template <class From, class Less>
void rank_by_chunks(const call& owner, const rank_job<From, Less>& job) {
  using value = typename From::value_type;
  using dense_job = rank_job<strided<const value>, Less>;
  const int chunk_bits = chunk_bits_for<value>(job.shape, job.keep);
  if (chunk_bits == 0) return rank_by_sorting(owner, job);
  const index lines = job.shape.rows;
  const index chunks = job.shape.cols >> chunk_bits;
  const extent kept{lines, job.keep};

  const scratch<index> chosen_memory(owner, kept.size());
  const strided<index> chosen{chosen_memory.data(), job.keep, 1};
  {
    using kernel = chunk_kernel<From, Less>;
    const bool across = runs_down(job.from, job.shape);
    line_plan plan =
        plan_lines<typename kernel::size>({lines, chunks << chunk_bits}, across, kernel::size::bits, {256});
    plan.run_bits = chunk_bits;
    const scratch<value> memory(owner, lines * chunks);
    const strided<value> firsts{memory.data(), across ? 1 : chunks, across ? lines : 1};
    launch(owner, plan.blocks_of<kernel::size::threads>(),
           kernel{oriented(job.from, across), plan, {job.order}, firsts});
    rank_by_chunks(owner, dense_job{read_only(firsts), {}, chosen, {lines, chunks}, job.keep, job.order});
  }
  // Candidates in the line's own order, so that the stable sort gives ties to the lowest index.
  if (job.keep > 1) sort_chunk_numbers(owner, chosen, kept);

  const candidate_positions position{read_only(chosen), chunk_bits, job.keep << chunk_bits, chunks << chunk_bits};
  const extent left{lines, position.in_chosen + job.shape.cols - position.in_chunks};
  const scratch<value> memory(owner, left.size());
  const strided<value> candidates{memory.data(), left.cols, 1};
  copy_in_packs<1>(owner, candidate_access<From>{job.from, position}, candidates, left);
  rank_by_sorting(owner, dense_job{read_only(candidates), job.values, job.positions, left, job.keep, job.order});
  copy_in_packs<1>(owner, winner_access{read_only(job.positions), position}, job.positions, kept);
}

template <class From, class Less>
void run_custom(call& owner, const rank_job<From, Less>& job) {
  owner.took(chunk_bits_for<typename From::value_type>(job.shape, job.keep) > 0 ? "selection by chunks" : "merge sort");
  rank_by_chunks(owner, job);
}

}  // namespace weft::detail

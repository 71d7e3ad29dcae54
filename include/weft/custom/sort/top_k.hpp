// top_k without sorting whole lines.
//
// Cut a line into chunks. Its first k elements in order all lie in the k chunks whose own first elements come first.
// So one pass finds the first of each chunk, a smaller top_k chooses among those, and only the chosen chunks are
// sorted. That reads the input about once, whatever the comparator and whatever the data.
#pragma once

#include "weft/custom/copy/copy.hpp"
#include "weft/custom/lines/line_runs.hpp"
#include "weft/custom/lines/plan.hpp"
#include "weft/custom/sort/chunk_kernel.hpp"
#include "weft/custom/sort/sort.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {

/// Sorts each row of `numbers`. It is compiled into the library, so that no caller compiles a second sort.
void sort_chunk_numbers(const call& caller, strided<index> numbers, extent shape);

/// The chunk length that leaves the least to sort, as a power of two; 0 if sorting whole lines is as quick.
template <class T>
int chunk_bits_for(extent shape, index keep) {
  // Below this many elements, the further launches cost more than they save.
  constexpr index least_size = on_gpu ? 1 << 15 : 0;
  const int bits = min_of(bits_for(shape.cols / keep) / 2, bits_for(staged_each<T>));
  return bits >= 2 && shape.cols >= 12 * keep && shape.size() >= least_size ? bits : 0;
}

inline namespace WEFT_PER_COMPILER {

template <class From, class Less>
void rank_by_chunks(const call& caller, const rank_job<From, Less>& job) {
  using value = typename From::value_type;
  using dense_job = rank_job<strided<const value>, Less>;
  const int chunk_bits = chunk_bits_for<value>(job.shape, job.keep);
  if (chunk_bits == 0) return rank_by_sorting(caller, job);
  const index lines = job.shape.rows;
  const index chunks = job.shape.cols >> chunk_bits;
  const extent kept{lines, job.keep};

  const scratch<index> chosen_memory(caller, kept.size());
  const strided<index> chosen{chosen_memory.data(), job.keep, 1};
  {
    using kernel = chunk_kernel<From, Less>;
    const bool across = runs_down(job.from, job.shape);
    line_plan plan = plan_lines(tile_size_of<typename kernel::size>, {lines, chunks << chunk_bits}, across,
                                kernel::size::bits, {256});
    plan.run_bits = chunk_bits;
    const scratch<value> memory(caller, lines * chunks);
    const strided<value> firsts{memory.data(), across ? 1 : chunks, across ? lines : 1};
    launch(caller, plan.blocks_of<kernel::size::threads>(),
           kernel{oriented(job.from, across), plan, {job.order}, firsts});
    rank_by_chunks(caller, dense_job{read_only(firsts), {}, chosen, {lines, chunks}, job.keep, job.order});
  }
  // Candidates in the line's own order, so that the stable sort gives ties to the lowest index.
  if (job.keep > 1) sort_chunk_numbers(caller, chosen, kept);

  const candidate_positions position{read_only(chosen), chunk_bits, job.keep << chunk_bits, chunks << chunk_bits};
  const extent left{lines, position.in_chosen + job.shape.cols - position.in_chunks};
  const scratch<value> memory(caller, left.size());
  const strided<value> candidates{memory.data(), left.cols, 1};
  copy_in_packs<1>(caller, candidate_access<From>{job.from, position}, candidates, left);
  rank_by_sorting(caller, dense_job{read_only(candidates), job.values, job.positions, left, job.keep, job.order});
  copy_in_packs<1>(caller, winner_access{read_only(job.positions), position}, job.positions, kept);
}

template <class From, class Less>
void run_custom(call& caller, const rank_job<From, Less>& job) {
  caller.took(chunk_bits_for<typename From::value_type>(job.shape, job.keep) > 0 ? "selection by chunks"
                                                                                 : "merge sort");
  rank_by_chunks(caller, job);
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

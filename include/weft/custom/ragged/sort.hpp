// Plans the sort of ragged lines.
#pragma once

#include "weft/custom/ragged/merge_kernels.hpp"
#include "weft/custom/ragged/tiling.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

/// Queues as many passes as one line of all the elements would need. Those that no line needs find no task.
template <class Item, int Ranks, class From, class Offsets, class Less, class Out>
void sort_ragged_items(const call& caller, const ragged_sort_job<Ranks, From, Offsets, Less, Out>& job) {
  using tile = usual_merge_tile<Item>;
  using sorter = ragged_sort_kernel<Item, From, Offsets, Less, Out>;
  using lister = list_merges_kernel<Item, Less>;
  using merger = ragged_merge_kernel<Item, Less, Out>;
  const tiled_path cut(caller, job.lines, tile::size - sorter::whole_line, sorter::whole_line);
  const int passes = bits_for(min_of(cut.count(), ceil_div(job.lines.elements, cut.tiles().size) + 1));
  const scratch<Item> one(caller, passes > 0 ? job.lines.elements : 0);
  const scratch<Item> other(caller, passes > 1 ? job.lines.elements : 0);
  const scratch<merge_task> tasks(caller, 2 * cut.count());
  const scratch<std::uint64_t> task_counts(caller, passes + 1);
  caller.clear(task_counts.data(), (passes + 1) * sizeof(std::uint64_t));

  Item* from = one.data();
  Item* to = other.data();
  launch(caller, blocks<tile::threads>(cut.count()),
         sorter{job.from, job.lines, cut.tiles(), {job.order}, {from, job.to}});
  const index resident = min_of<index>(cut.count(), merger::resident_blocks * multiprocessors());
  for (int number = 0; number < passes; ++number, std::swap(from, to)) {
    const ragged_merge_pass<Item, Less> pass{from, {job.order}, tasks.data(), task_counts.data() + number};
    launch(caller, blocks<lister::threads>(ceil_div(2 * cut.count(), lister::threads)),
           lister{pass, cut.tiles(), number});
    launch(caller, blocks<tile::threads>(resident), merger{pass, {to, job.to}, resident});
  }
}

template <int Ranks, class From, class Offsets, class Less, class Out>
void run_custom(call& caller, const ragged_sort_job<Ranks, From, Offsets, Less, Out>& job) {
  using value = typename From::value_type;
  caller.took("ragged merge sort");
  if constexpr (Ranks == 0) {
    sort_ragged_items<value>(caller, job);
  } else {
    if constexpr (sizeof(value) <= 4) {
      if (job.lines.elements <= index{1} << 32) return sort_ragged_items<placed<value, std::uint32_t>>(caller, job);
    }
    sort_ragged_items<placed<value, index>>(caller, job);
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

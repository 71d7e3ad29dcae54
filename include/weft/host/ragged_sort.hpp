// The sort of ragged lines on the `cpu` back end: each tile sorts the lines that end in it, whole.
#pragma once

#include <algorithm>
#include <vector>

#include "weft/custom/ragged/sort_kernel.hpp"
#include "weft/custom/ragged/tiling.hpp"

namespace weft::detail {

template <int Ranks, class From, class Offsets, class Less, class Out>
void run_on_host(call& caller, const ragged_sort_job<Ranks, From, Offsets, Less, Out>& job) {
  using item = placed<typename From::value_type, index>;
  caller.took("std::stable_sort");
  const tiled_path cut(caller, job.lines, 4096);
  if (cut.tiles().refused()) return;
  for_each_element(caller, cut.count(), [&](index tile) {
    std::vector<item> items;
    for (index line = cut.tiles().splits[tile].line; line < cut.tiles().splits[tile + 1].line; ++line) {
      const index start = job.lines.start(line);
      const index length = job.lines.end(line) - start;
      items.clear();
      for (index n = 0; n < length; ++n) items.push_back({job.from(start + n, 0), n});
      std::stable_sort(items.begin(), items.end(), by_ordering<Less>{job.order});
      for (index at = start; const item& next : items) {
        if constexpr (Ranks != 0) {
          job.to(0, at++) = convert<Out>(next.position);
        } else {
          job.to(0, at++) = next.value;
        }
      }
    }
  });
}

}  // namespace weft::detail

// Plans a selection.
#pragma once

#include "weft/custom/select/select_kernel.hpp"
#include "weft/detail/dispatch/tuning.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class Mask, class Items>
void run_custom(call& caller, const select_job<Mask, Items>& job) {
  using kernel = select_kernel<Mask, Items>;
  const auto tiles = static_cast<int>(ceil_div(job.length, kernel::tile_length));
  const int places = 2 * tiles;
  const scratch<posted<int>> memory(caller, places);
  const index ahead = current_tuning().prefetched_bytes * index{multiprocessors()} /
                      (kernel::tile_length * index{widest_element<Mask>});
  caller.took("selection kernel");
  caller.clear(memory.data(), static_cast<std::size_t>(places) * sizeof(posted<int>));
  launch(caller, blocks<kernel::threads>(tiles), kernel{job, tiles, ahead, memory.data()});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

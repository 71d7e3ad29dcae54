// Selection under `library`: the mask is stored, and CUB lists its true positions.
#pragma once

#include "weft/detail/device/selections.hpp"
#include "weft/detail/dispatch/copy_elements.hpp"
#include "weft/detail/dispatch/for_each_element.hpp"
#include "weft/library/primitives.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <choice Choice, class Mask, class Items>
void select_by_flags(call& caller, const select_job<Mask, Items>& job) {
  const scratch<bool> flags(caller, job.length);
  const scratch<int> positions(caller, job.length);
  copy_elements<Choice>(caller, job.from, strided<bool>{flags.data(), job.length, 1}, vector_extent(job.length));
  list_flagged(caller, flags.data(), job.length, positions.data(), job.total);
  if constexpr (on_gpu) {
    for_each_element(caller, job.room, copy_listed<Items>{job.items, positions.data(), job.total, job.to});
  } else {
    for (int n = 0, count = min_of(job.room, *job.total); n < count; ++n) job.to[n] = job.items(0, positions.data()[n]);
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

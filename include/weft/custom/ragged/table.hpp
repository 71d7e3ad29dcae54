// Plans a fold by a few keys.
#pragma once

#include "weft/custom/lines/reduce.hpp"
#include "weft/custom/ragged/table_kernel.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

/// Does the job and returns true, if a table for its keys fits in shared memory.
template <class From, class Keys, class Fold, class Sink>
bool try_key_tables(call& caller, const keyed_fold_job<1, From, Keys, Fold, Sink>& job) {
  using kernel = key_table_kernel<From, Keys, Fold>;
  using sum = counted<typename Fold::sum>;
  const index length = job.shape.rows;
  if (job.count > kernel::most_keys || length == 0) return false;

  // A warp adds to a sum once for each 32 elements, so a longer section would cost a float sum accuracy.
  constexpr index step = kernel::batch * warp_size;
  constexpr index longest = on_gpu ? 16384 : 2 * step;
  const index warps = index{multiprocessors()} * kernel::resident_blocks * kernel::warps;
  const index section = ceil_div(length, warps * ceil_div(length, warps * longest) * step) * step;
  const index count = ceil_div(length, section * kernel::warps);
  const scratch<sum> sums(caller, count * job.count);
  caller.took("key table kernel");
  const key_check<int> check{static_cast<int>(job.count), kind_for<typename Keys::value_type>(fault_kind::grouped_key)};
  launch(caller, blocks<kernel::threads>(count),
         kernel{job.from, job.keys, check, job.fold, length, static_cast<int>(section), sums.data()});
  merge_lines(caller, strided<const sum>{sums.data(), 1, job.count}, {job.count, count}, counting_fold<Fold>{job.fold},
              counted_sink<Sink>{job.sink});
  return true;
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

// What `custom` picks for a quantile.
#pragma once

#include "weft/custom/quantile/quantile.hpp"
#include "weft/detail/device/access/remapped.hpp"
#include "weft/detail/dispatch/copy_elements.hpp"
#include "weft/detail/runtime/memory.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class From, class Real>
void run_custom(call& caller, const quantile_job<From, Real>& job) {
  using value = typename From::value_type;
  if (try_bisecting(caller, job)) return;
  if (!runs_down(job.from, job.shape)) return select_by_radix(caller, job);

  // Long columns are first stored as rows, some at a time.
  const index length = job.shape.cols;
  const index at_once =
      std::clamp<index>(static_cast<index>(memory_capacity() / 64 / sizeof(value)) / length, 1, job.shape.rows);
  const scratch<value> memory(caller, at_once * length);
  const strided<value> rows{memory.data(), length, 1};
  for (index first = 0; first < job.shape.rows; first += at_once) {
    const extent shape{min_of(at_once, job.shape.rows - first), length};
    const affine_map from_first{.origin{first, 0}, .down{1, 0}, .across{0, 1}};
    copy_elements<choice::custom>(caller, remapped(job.from, job.shape, shape, from_first), rows, shape);
    const auto part = job.with(read_only(rows), first, shape);
    if (!try_bisecting(caller, part)) select_by_radix(caller, part);
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

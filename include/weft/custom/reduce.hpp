// A whole reduction as the fold of one line.
#pragma once

#include "weft/core/reduce_parts.hpp"
#include "weft/custom/fold_lines.hpp"

namespace weft::detail {

template <class From, class Sum, class Op>
void run_custom(call& owner, const reduce_job<From, Sum, Op>& job) {
  using fold = operator_fold<Sum, Op>;
  const scratch<Sum> total(owner, 1);
  owner.took(fold::commutes ? "fold kernel" : "ordered fold kernel");
  fold_lines<true>(owner, converted<Sum, From>{job.from}, {1, job.count}, fold{job.op},
                   store_after_init<fold>{total.data(), job.init, {job.op}});
  owner.fetch(job.result, total.data(), sizeof(Sum));
}

}  // namespace weft::detail

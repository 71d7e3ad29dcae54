// A whole reduction: CUB's where the operator commutes, and otherwise rounds of thrust::for_each that keep the order.
#pragma once

#include <cstddef>

#include "weft/core/reduce_parts.hpp"
#include "weft/library/pipeline.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cub/device/device_reduce.cuh>
#endif

namespace weft::detail {

/// Folds each run of `length` neighbours to one value. The last round has one run, and puts `init` before it.
template <class Source, class Fold>
struct fold_runs {
  using sum = typename Fold::sum;
  static constexpr index length = 64;

  Source source;
  index count;
  sum* sums;
  store_after_init<Fold> finish;

  WEFT_DEVICE void operator()(index run) const {
    const index end = min_of(count, (run + 1) * length);
    sum total = source(0, run * length);
    for (index n = run * length + 1; n < end; ++n) total = finish.fold.merge(total, source(0, n));
    if (count > length) {
      sums[run] = total;
    } else {
      finish(0, total);
    }
  }
};

template <class Source, class Fold>
void fold_in_rounds(const call& owner, const Source& source, index count, const store_after_init<Fold>& finish) {
  using sum = typename Fold::sum;
  const index runs = ceil_div(count, fold_runs<Source, Fold>::length);
  const scratch<sum> sums(owner, runs > 1 ? runs : 0);
  for_each_index(owner, runs, fold_runs<Source, Fold>{source, count, sums.data(), finish});
  if (runs > 1) fold_in_rounds(owner, strided<const sum>{sums.data(), 0, 1}, runs, finish);
}

#ifdef WEFT_BACKEND_CUDA
template <class Source>
struct element_at {
  Source source;
  WEFT_HOST_DEVICE reference_t<Source> operator()(index n) const { return source(0, n); }
};

template <class Fold>
struct merge_with {
  Fold fold;
  WEFT_HOST_DEVICE typename Fold::sum operator()(const typename Fold::sum& x, const typename Fold::sum& y) const {
    return fold.merge(x, y);
  }
};

template <class Source, class Fold>
void fold_with_cub(const call& owner, const Source& source, index count, const store_after_init<Fold>& finish) {
  std::size_t bytes = 0;
  const auto reduce = [&](void* workspace) {
    check(cub::DeviceReduce::TransformReduce(workspace, bytes, thrust::counting_iterator<index>(0), finish.result,
                                             count, merge_with<Fold>{finish.fold}, element_at<Source>{source},
                                             finish.init, owner.stream()),
          owner.name());
  };
  reduce(nullptr);
  const scratch<std::byte> workspace(owner, static_cast<index>(bytes));
  reduce(workspace.data());
}
#endif

template <class From, class Sum, class Op>
void run_library(call& owner, const reduce_job<From, Sum, Op>& job) {
  using fold = operator_fold<Sum, Op>;
  const scratch<Sum> total(owner, 1);
  const converted<Sum, From> source{job.from};
  const store_after_init<fold> finish{total.data(), job.init, {job.op}};
  // Thrust's own reduce on the host is one long loop a thread, in which a float sum stops growing at 2^24.
  if constexpr (on_gpu && fold::commutes) {
    owner.took("cub::DeviceReduce");
    fold_with_cub(owner, source, job.count, finish);
  } else {
    owner.took("thrust::for_each in rounds");
    fold_in_rounds(owner, source, job.count, finish);
  }
  owner.fetch(job.result, total.data(), sizeof(Sum));
}

}  // namespace weft::detail

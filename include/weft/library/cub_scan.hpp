// Scans of integers by CUB. It groups its sums differently from run to run, which only exact arithmetic hides.
#pragma once

#include <cub/device/device_scan.cuh>

#include "weft/detail/device/folds/fold.hpp"
#include "weft/library/iterators.hpp"
#include "weft/library/pipeline.hpp"

namespace weft::detail {

template <class Sum, class Op>
concept suits_cub_scan = std::integral<Sum> && commutes<Op, Sum>;

struct line_of_element {
  index length;

  WEFT_DEVICE index operator()(index n) const { return n / length; }
};

template <class Sum, class From>
struct read_in_order {
  From from;
  index length;

  WEFT_DEVICE Sum operator()(index n) const { return convert<Sum>(from(n / length, n % length)); }
};

template <class Sum, class Out>
struct write_in_order {
  strided<Out> to;
  index length;

  WEFT_DEVICE void operator()(index n, Sum x) const { to(n / length, n % length) = convert<Out>(x); }
};

template <class Sum, class Op>
struct join_as {
  Op op;

  WEFT_DEVICE Sum operator()(Sum x, Sum y) const { return convert<Sum>(op(x, y)); }
};

/// Scans the lines end to end, with their numbers as the keys.
template <class From, class Sum, class Out, class Op>
void scan_by_cub(call& caller, const scan_job<From, Sum, Out, Op>& job) {
  const index length = job.shape.cols;
  const auto keys = reading<index>(line_of_element{length});
  const auto in = reading<Sum>(read_in_order<Sum, From>{job.from, length});
  const auto out = writing(write_in_order<Sum, Out>{job.to, length});
  const kernel_only<Sum, join_as<Sum, Op>> join{{job.op}};
  const ::cuda::std::equal_to<> same;
  const cudaStream_t stream = or_legacy(caller.stream());

  caller.took("cub::DeviceScan");
  with_workspace(caller, [&](void* workspace, std::size_t& bytes) {
    return job.init.has_value() ? cub::DeviceScan::ExclusiveScanByKey(workspace, bytes, keys, in, out, join, *job.init,
                                                                      job.shape.size(), same, stream)
                                : cub::DeviceScan::InclusiveScanByKey(workspace, bytes, keys, in, out, join,
                                                                      job.shape.size(), same, stream);
  });
}

}  // namespace weft::detail

// Nearest neighbours by squared_l2: shortlisted on tensor cores, and reranked by direct differences.
#pragma once

#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft::detail::tensor {

/// For each of the m rows of `x`, the `keep` nearest of the n rows of `y`, in k dimensions. Ties go to the lowest row.
/// A distance is the sum `s = fma(x - y, x - y, s)` over the dimensions in order.
struct nearest_job {
  strided<const float> x;
  strided<const float> y;
  product_shape shape;
  index keep;
  bool nan_first;            ///< As for argmin and min. Otherwise NaN ranks last, as for top_k.
  strided<float> values;     ///< m x keep, nearest first. Either output may be null; neither may overlap an input.
  strided<index> positions;  ///< The same.
};

/// Queues the job if this card and the call's policy allow, and it is likely to be quicker than direct differences.
#ifdef WEFT_BACKEND_CUDA
bool try_nearest(call& caller, const nearest_job& job);
#else
inline bool try_nearest(call& /*caller*/, const nearest_job& /*job*/) { return false; }
#endif

}  // namespace weft::detail::tensor

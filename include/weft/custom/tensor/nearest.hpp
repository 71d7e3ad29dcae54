// Searches for the best few points for each query, by squared_l2, dot product or cosine.
#pragma once

#include "weft/custom/tensor/nearest/lists.hpp"
#include "weft/custom/tensor/nearest/point_set.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft::detail::tensor {

/// For each of the m rows of `x`, the first `keep` of the n rows of `y`, in k dimensions. Ties go to the lowest row.
/// nearest/sums.hpp defines the values.
struct nearest_job {
  point_set x;
  point_set y;
  product_shape shape;
  index keep;
  measure by;
  neighbour_order order;
  neighbour_outputs to;  ///< Each m x keep. None may overlap an input.

  bool sums_integers() const { return x.has_integers() && y.has_integers(); }
};

/// The most that may take the path for a few.
inline constexpr index most_few_queries = 64;

/// How a search runs. `none` leaves it to the paths of any product view.
enum class search_path { none, few_queries, shortlist };

#ifdef WEFT_BACKEND_CUDA
/// The path that this card and the call's policy allow, if it should be the quickest. No address in `job` is used.
search_path choose_search_path(const call& caller, const nearest_job& job);

/// Queues the job on a path that was chosen for it.
void run_search(call& caller, const nearest_job& job, search_path path);
#endif

}  // namespace weft::detail::tensor

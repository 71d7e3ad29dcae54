// Decides whether to shortlist nearest neighbours, and compiles the search. The `cpu` back end never does.
#ifdef WEFT_BACKEND_CUDA

#include "weft/custom/tensor/nearest/search.hpp"
#include "weft/detail/dispatch/compiled.hpp"

namespace weft::detail::tensor {
namespace {

struct on_hopper {
  void operator()(call& caller, const rank_job<strided<const float>, ascending>& job) const {
    run_compiled(caller, job);
  }
  void operator()(call& caller, const std::derived_from<scoring> auto& pass) const {
    launch_shortlist_loop(caller, pass);
  }
};

/// Compares estimates in nanoseconds.
bool beats_direct_differences(const nearest_job& job) {
  const auto [m, n, k] = job.shape;
  if (n < 8 * job.keep) return false;  // Most points would be on every list.
  const search_speeds& speeds = current_tuning().search;
  const auto real = [](index count) { return static_cast<double>(count); };
  const double keep = real(job.keep);
  const double slices = real(ceil_div(2 * k, slice_bytes));
  const double passes = real(ceil_div(m, cluster_tile)) * real(ceil_div(n, cluster_tile)) *
                        (speeds.tile + speeds.tile_per_slice * slices);
  const double rows = speeds.row_slice * slices * (real(m) * keep + real(n)) + speeds.insertion * real(m) * keep * keep;
  // Direct differences have a quicker kernel for few dimensions, and pay far more to keep several neighbours than one.
  const index overhead = job.keep > 1 ? 40 : (k > 8 ? 8 : 2);
  const double direct = real(m) * real(n) * real(k + overhead) / speeds.direct_rate;
  return speeds.start + passes + rows < direct;
}

}  // namespace

bool try_nearest(call& caller, const nearest_job& job) {
  if (caller.chosen() == choice::library || caller.chosen() == choice::portable) return false;
  if (!can_shortlist(job) || !beats_direct_differences(job)) return false;
  const int clusters = resident_clusters();
  if (clusters == 0) return false;
  caller.took("tensor cores (shortlist)");
  return fits_in_memory([&] { find_neighbours(caller, job, nearest_scratch, clusters, on_hopper{}); });
}

}  // namespace weft::detail::tensor

#endif

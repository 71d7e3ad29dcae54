// Decides whether to shortlist nearest neighbours, and compiles the search. The `cpu` back end never does.
#ifdef WEFT_BACKEND_CUDA

#include "weft/detail/dispatch/compiled.hpp"
#include "weft/custom/tensor/nearest/search.hpp"

namespace weft::detail::tensor {
namespace {

struct on_hopper {
  void operator()(call& owner, const rank_job<strided<const float>, ascending>& job) const { run_compiled(owner, job); }
  void operator()(call& owner, const std::derived_from<scoring> auto& pass) const {
    launch_shortlist_loop(owner, pass);
  }
};

/// Compares estimates in nanoseconds, measured on an H200.
bool beats_direct_differences(const nearest_job& job) {
  const auto [m, n, k] = job.shape;
  if (n < 8 * job.keep) return false;  // Most points would be on every list.
  const auto real = [](index count) { return static_cast<double>(count); };
  const double keep = real(job.keep);
  const double slices = real(ceil_div(2 * k, slice_bytes));
  const double passes = real(ceil_div(m, pair_tile)) * real(ceil_div(n, pair_tile)) * (20 + 21 * slices);
  const double rows = 0.25 * slices * (real(m) * keep + real(n)) + 0.006 * real(m) * keep * keep;
  // Direct differences have a quicker kernel for few dimensions, and pay far more to keep several neighbours than one.
  const index overhead = job.keep > 1 ? 40 : (k > 8 ? 8 : 2);
  const double direct = real(m) * real(n) * real(k + overhead) / 12000;
  return 70000 + passes + rows < direct;
}

}  // namespace

bool try_nearest(call& owner, const nearest_job& job) {
  if (owner.chosen() == choice::library || owner.chosen() == choice::portable) return false;
  if (!can_shortlist(job) || !beats_direct_differences(job)) return false;
  const int pairs = resident_pairs();
  if (pairs == 0) return false;
  owner.took("tensor cores (shortlist)");
  return fits_in_memory([&] { find_neighbours(owner, job, nearest_scratch, pairs, on_hopper{}); });
}

}  // namespace weft::detail::tensor

#endif

// Chooses the path of a search, and compiles the searches. The `cpu` back end has none.
#ifdef WEFT_BACKEND_CUDA

#include "weft/custom/tensor/loops.hpp"
#include "weft/custom/tensor/nearest/few_queries.hpp"
#include "weft/custom/tensor/nearest/search.hpp"
#include "weft/detail/dispatch/compiled.hpp"

namespace weft::detail::tensor {
namespace {

struct on_tensor_cores {
  void operator()(call& caller, const rank_job<strided<const float>, ascending>& job) const {
    run_compiled(caller, job);
  }
  void operator()(call& caller, const std::derived_from<scoring> auto& pass) const {
    launch_loop(caller, current_loop(), pass);
  }
};

double real(index count) { return static_cast<double>(count); }

double few_queries_nanoseconds(const nearest_job& job) {
  const auto [m, n, k] = job.shape;
  const search_speeds& speeds = current_tuning().search;
  const double read = real(n * (k * job.y.size + 4 * queries_at_once)) / current_tuning().tensor.pack_rate;
  const double sums = real(n * k * queries_at_once) / (speeds.few_rate * (job.sums_integers() ? 4 : 1));
  return real(ceil_div(m, queries_at_once)) * (speeds.few_start + max_of(read, sums));
}

/// What one slice of one tile adds to the time of a main loop.
double slice_share() {
  const main_loop loop = current_loop();
  return loop.speeds.half_slice / loop.clusters;
}

double shortlist_nanoseconds(const nearest_job& job) {
  const auto [m, n, k] = job.shape;
  const search_speeds& speeds = current_tuning().search;
  const search_plan plan(job.shape, job.keep, nearest_scratch);
  const double share = real(plan.sampled_tiles) / plan.point_tiles;
  const double keep = real(job.keep);
  const double slices = real(plan.line_bytes / slice_bytes);
  const double passes = (plan.is_single ? 1.2 : 1 + share) / 2 * real(ceil_div(m, cluster_tile)) *
                        real(ceil_div(n, cluster_tile)) * (speeds.tile + 2 * slice_share() * slices);
  const double rows = speeds.row_slice * slices * (real(m) * keep / share + real(n));
  const double panels = real(ceil_div(n, plan.points()) * ceil_div(m, plan.queries()));
  return panels * (speeds.start + speeds.start_per_slice * slices) + passes + rows +
         speeds.insertion * real(m) * keep * keep;
}

/// For the quickest path of any product view that the policy would take.
double direct_nanoseconds(const nearest_job& job, choice policy) {
  const auto [m, n, k] = job.shape;
  const search_speeds& speeds = current_tuning().search;
  // The fused kernels have a quicker one for few dimensions, and pay far more to keep several points than one.
  const index overhead = job.keep > 1 ? 40 : (k > 8 ? 8 : 2);
  // A product is one instruction where a difference is two, and the 64-bit sums of integers take several.
  const double cost = job.sums_integers() ? 3 : (job.by == measure::squared_l2 ? 1 : 0.5);
  const double fused = real(ceil_div(m, 128) * 128) * real(n) * (real(k) * cost + real(overhead)) / speeds.direct_rate;
  const bool may_store = policy == choice::automatic && job.by != measure::squared_l2 && job.x.type == job.y.type;
  if (!may_store || current_loop().clusters == 0) return fused;
  // The tensor cores multiply narrow types as they are, and floats as three products of halves that are packed first.
  // What they store is then read back. The dot products of bytes are stored in 64 bits for a cosine.
  const bool in_pieces = job.x.type == coordinate::real32;
  const double slices = real(in_pieces ? 3 * ceil_div(2 * k, slice_bytes) : ceil_div(k * job.x.size, slice_bytes));
  const double product = real(ceil_div(m, cluster_tile)) * real(ceil_div(n, cluster_tile)) * slices * slice_share();
  const bool is_cosine = job.by == measure::cosine;
  const double moved = real(m) * real(n) * (job.sums_integers() && is_cosine ? 24 : 8) +
                       real((m + n) * k * job.x.size) * ((in_pieces ? 4 : 1) + (is_cosine ? 1 : 0));
  const double start = speeds.start / 2 + (job.keep > 1 ? current_tuning().fused.top_k_start : 0);
  return min_of(fused, start + product + moved / current_tuning().tensor.pack_rate);
}

}  // namespace

search_path choose_search_path(const call& caller, const nearest_job& job) {
  const auto [m, n, k] = job.shape;
  if (caller.chosen() == choice::library || caller.chosen() == choice::portable) return search_path::none;
  if (m == 0 || k == 0 || k > most_dimensions || n > largest<std::uint32_t>) return search_path::none;
  if (job.keep == 0 || job.keep > most_neighbours || n < 8 * job.keep) return search_path::none;
  if (m == 1 && k < run_length) return search_path::none;  // A matrix-vector product reads such short rows sooner.
  const double otherwise = direct_nanoseconds(job, caller.chosen());
  const double by_shortlist = current_loop().clusters > 0 ? shortlist_nanoseconds(job) : otherwise;
  // A thread takes a whole row, so a few long ones would leave the card idle.
  if (m <= most_few_queries && n >= max_of<index>(1024, 4 * k) && can_read_once(job) &&
      (m <= queries_at_once || few_queries_nanoseconds(job) < min_of(by_shortlist, otherwise))) {
    return search_path::few_queries;
  }
  return by_shortlist < otherwise ? search_path::shortlist : search_path::none;
}

void run_search(call& caller, const nearest_job& job, search_path path) {
  if (path == search_path::few_queries) {
    caller.took("search for few queries");
    few_queries_search(caller, job, points_ranked_at_once).run();
  } else {
    caller.took("tensor cores (shortlist)");
    find_neighbours(caller, job, nearest_scratch, current_loop().clusters, on_tensor_cores{});
  }
}

}  // namespace weft::detail::tensor

#endif

// A whole search through a shortlist: its panels, its scratch memory and its steps in order.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "weft/custom/tensor/nearest.hpp"
#include "weft/custom/tensor/nearest/direct_kernel.hpp"
#include "weft/custom/tensor/nearest/pack_kernels.hpp"
#include "weft/custom/tensor/nearest/passes.hpp"
#include "weft/detail/device/orders.hpp"
#include "weft/detail/dispatch/tuning.hpp"
#include "weft/detail/runtime/launch.hpp"
#include "weft/detail/runtime/shortage.hpp"

namespace weft::detail::tensor {

inline constexpr index nearest_scratch = index{1} << 29;

/// The sizes of a search that takes about `budget` bytes, or else one tile of queries and the fewest of points.
struct search_plan {
  index line_bytes;   ///< Of a packed row.
  int point_tiles;    ///< In each panel, the last too.
  int sampled_tiles;  ///< The first of those, which the cutoffs are taken from.
  bool is_single;     ///< Whether one pass stands for both.
  int groups_in_tile = 1;
  int query_tiles;  ///< In each panel but the last.
  int stretches;

  search_plan(product_shape shape, index keep, index budget)
      : line_bytes(ceil_div(2 * shape.k, slice_bytes) * slice_bytes),
        point_tiles(static_cast<int>(max_of<index>(even_panels(shape.n, points_that_fit(shape.n, budget), 4096),
                                                   ceil_div(keep, most_groups_in_tile)))),
        sampled_tiles(tiles_to_sample(shape.n, keep)),
        // Finding the least as well slows a marking pass by about as much as a first pass on a fifth of the points.
        is_single(keep == 1 && 5 * sampled_tiles >= point_tiles) {
    if (is_single) sampled_tiles = point_tiles;
    // With four groups for each neighbour, about a seventh more points pass the cutoff than are kept.
    while (keep > 1 && groups() < 4 * keep && groups_in_tile < most_groups_in_tile) groups_in_tile *= 4;
    const index list_bytes = 8 * keep + 12;
    // Choosing the cutoff takes scratch of its own, a few times the size of what it chooses from.
    const index query_bytes = line_bytes + 16 + 16 * (groups() + keep) + 12 * keep + points() / 8 + list_bytes;
    query_tiles = even_panels(shape.m, (budget / 8 * 7 - points() * point_bytes()) / query_bytes, 1 << 16);
    constexpr index enough_threads = on_gpu ? 1 << 18 : 1 << 10;
    const index most_lists = min_of(enough_threads, budget / 8 / list_bytes);
    stretches = static_cast<int>(max_of<index>(1, min_of<index>(most_lists / queries(), min_of(point_tiles, 128))));
  }

  index points() const { return index{point_tiles} * cluster_tile; }
  index queries() const { return index{query_tiles} * cluster_tile; }
  int groups() const { return sampled_tiles * groups_in_tile; }

 private:
  index point_bytes() const { return line_bytes + 20; }

  /// One panel of points may take a larger share, since it is then packed only once and fewer of it are sampled.
  index points_that_fit(index n, index budget) const {
    return n <= budget / 3 / point_bytes() ? n + cluster_tile - 1 : budget / 4 / point_bytes();
  }

  /// The tiles in each of the fewest even panels that hold `lines`.
  static int even_panels(index lines, index lines_that_fit, index most_tiles) {
    const index tiles = ceil_div(lines, cluster_tile);
    const index panels = ceil_div(tiles, max_of<index>(1, min_of(lines_that_fit / cluster_tile, most_tiles)));
    return static_cast<int>(ceil_div(tiles, panels));
  }

  /// With a share f of the points sampled, keep / f pass the first panel's cutoffs, and 1 / p as many pass the pth's.
  /// This f makes the time for reranking those equal to the time for the first pass.
  int tiles_to_sample(index n, index keep) const {
    const auto real = [](index count) { return static_cast<double>(count); };
    const double shortlists = 1 + std::log(real(ceil_div(n, points())));
    const double share = std::sqrt(current_tuning().search.scores_for_rerank * real(keep) * shortlists / real(n));
    return static_cast<int>(
        min_of<index>(point_tiles, max_of(keep, static_cast<index>(std::ceil(share * point_tiles)))));
  }
};

inline namespace WEFT_PER_COMPILER {

/// `steps(caller, x)` queues a pass of the tensor-core loop, or a rank_job, on a card that runs `clusters` clusters.
template <class Steps>
class neighbour_search {
 public:
  neighbour_search(call& caller, const nearest_job& job, index budget, int clusters, const Steps& steps)
      : caller_(caller), job_(job), plan_(job.shape, job.keep, budget), clusters_(clusters), steps_(steps) {}

  void run() const {
    const auto [m, n, k] = job_.shape;
    caller_.clear(largest_norm_.data(), sizeof(unsigned));
    if (job_.by == measure::squared_l2) {
      launch(caller_, blocks<centring::samples>(ceil_div(k, run_length) * run_length),
             centring{job_.y, n, centre_.data()});
    }
    for (index query = 0; query < m; query += plan_.queries()) {
      const scored_rows queries =
          panel(job_.x, query, min_of(plan_.queries(), m - query), query_weights_, packed_queries_);
      const neighbour_lists lists{keys_.data(), lengths_.data(), queries.count, plan_.stretches,
                                  static_cast<int>(job_.keep)};
      launch(caller_, blocks_for(queries.count), query_packing{queries, job_.order.greatest, query_terms_.data()});
      for (index point = 0; point < n; point += plan_.points()) {
        const scored_rows points =
            panel(job_.y, point, min_of(plan_.points(), n - point), line_weights_, packed_points_);
        if (query == 0 || n > plan_.points()) pack_points(points);
        const tile_screen screen = shortlist(queries.count, point / plan_.points());
        const shortlisted_panel marked{queries.rows,
                                       points.rows,
                                       queries.weights,
                                       points.weights,
                                       static_cast<unsigned>(point),
                                       job_.by,
                                       job_.order,
                                       {marks_.data(), plan_.queries(), deal_, points.count, screen},
                                       lists,
                                       unfinished_.data(),
                                       unfinished_count_.data()};
        job_.sums_integers() ? rerank<int>(marked) : rerank<float>(marked);
      }
      launch(caller_, blocks<list_merging::threads>(ceil_div(lists.count(), list_merging::threads)),
             list_merging{lists, job_.order, job_.to, query});
    }
  }

 private:
  static grid<1, scored_rows::threads> blocks_for(index lines) {
    return blocks<scored_rows::threads>(ceil_div(lines, scored_rows::in_block));
  }

  scored_rows panel(const point_set& x, index first, index count, const scratch<row_weight>& weights,
                    const scratch<std::uint32_t>& packed) const {
    return {x.from_row(first),
            static_cast<int>(count),
            job_.by,
            centre_.data(),
            weights.data(),
            packed.data(),
            static_cast<int>(plan_.line_bytes / 4)};
  }

  float* upper_terms() const { return point_terms_.data() + plan_.points(); }
  float* lower_terms() const { return point_terms_.data() + 2 * plan_.points(); }

  void pack_points(const scored_rows& points) const {
    float* const norms = point_terms_.data();
    auto* const spreads = plan_.is_single ? reinterpret_cast<unsigned*>(spreads_.data()) : nullptr;
    launch(caller_, blocks_for(plan_.points()), point_measuring{points, deal_, norms, largest_norm_.data(), spreads});
    launch(caller_, blocks_for(plan_.points()),
           point_packing{points, deal_, job_.order.greatest, norms, largest_norm_.data(), upper_terms(), lower_terms(),
                         spreads});
  }

  /// A panel's cutoffs are chosen from its own groups' bounds and the best `keep` of the panels before. Those lie
  /// below the groups' in `least_` or above them, by turns, so that the choice reads one range and writes the other.
  tile_screen shortlist(int queries, index panel_number) const {
    const index pitch = plan_.queries();
    const auto scores = [&](int tiles, const float* point_terms) {
      return scoring{
          {reinterpret_cast<const std::byte*>(packed_queries_.data()), queries, plan_.line_bytes},
          {reinterpret_cast<const std::byte*>(packed_points_.data()), index{tiles} * cluster_tile, plan_.line_bytes},
          plan_.line_bytes,
          {static_cast<int>(ceil_div(queries, cluster_tile)), tiles, clusters_},
          query_terms_.data(),
          point_terms,
          largest_norm_.data(),
          pitch};
    };
    float* const below = least_.data();
    float* const of_groups = below + job_.keep * pitch;
    float* const above = of_groups + plan_.groups() * pitch;
    const bool is_odd = panel_number % 2 == 1;
    const strided<float> best{is_odd ? above : below, 1, pitch};
    const scoring all = scores(plan_.point_tiles, lower_terms());
    if (plan_.is_single) {
      steps_(caller_, single_pass{all, spreads_.data(), of_groups, marks_.data()});
      return {of_groups, spreads_.data(), query_terms_.data()};
    }
    steps_(caller_, bounding_pass{scores(plan_.sampled_tiles, upper_terms()), plan_.groups_in_tile, of_groups});
    steps_(caller_,
           rank_job<strided<const float>, ascending>{{is_odd ? below : of_groups, 1, pitch},
                                                     best,
                                                     {best_groups_.data(), 1, pitch},
                                                     {queries, plan_.groups() + (panel_number > 0 ? job_.keep : 0)},
                                                     job_.keep,
                                                     {{}, false}});
    steps_(caller_, marking_pass{all, &best(0, job_.keep - 1), marks_.data()});
    return {};
  }

  template <class Sum>
  void rerank(const shortlisted_panel& marked) const {
    using kernel = reranking<Sum>;
    const neighbour_lists& lists = marked.lists;
    const bool one_list = lists.stretches == 1 && job_.shape.n <= plan_.points();
    caller_.clear(marked.unfinished_count, sizeof(std::uint64_t) * static_cast<std::size_t>(lists.stretches));
    launch(caller_, blocks<kernel::threads>(ceil_div(lists.queries, kernel::threads) * lists.stretches),
           kernel{marked, !one_list || job_.to.has_values()});
    job_.by == measure::squared_l2 ? finish<search_arithmetic<Sum, true>>(marked)
                                   : finish<search_arithmetic<Sum, false>>(marked);
  }

  template <class Math>
  void finish(const shortlisted_panel& marked) const {
    using direct = direct_finishing<Math>;
    // Most often there is nothing for these to do, and each round of them takes a few microseconds to find that out.
    // An odd number shares out the tasks of any one stretch.
    const int count = min_of(direct::most_tasks(marked.lists), direct::resident_blocks * multiprocessors() - 1);
    launch(caller_, blocks<direct::threads>(count), direct{marked, count});
  }

  index for_cosines(index count) const { return job_.by == measure::cosine ? count : 0; }

  call& caller_;
  nearest_job job_;
  search_plan plan_;
  dealing deal_{plan_.point_tiles};
  int clusters_;
  Steps steps_;
  scratch<float> centre_{caller_, job_.shape.k + run_length};
  scratch<unsigned> largest_norm_{caller_, 1};
  scratch<std::uint32_t> packed_queries_{caller_, plan_.queries() * plan_.line_bytes / 4};
  scratch<std::uint32_t> packed_points_{caller_, plan_.points() * plan_.line_bytes / 4};
  scratch<row_weight> query_weights_{caller_, for_cosines(plan_.queries())};
  scratch<row_weight> line_weights_{caller_, for_cosines(plan_.points())};
  scratch<query_terms> query_terms_{caller_, plan_.queries()};
  scratch<float> point_terms_{caller_, 3 * plan_.points()};
  scratch<float> spreads_{caller_, plan_.is_single ? plan_.point_tiles * words_in_tile : 0};
  scratch<float> least_{caller_, plan_.queries() * (plan_.groups() + 2 * job_.keep)};
  scratch<index> best_groups_{caller_, plan_.queries() * job_.keep};
  scratch<std::uint64_t> marks_{caller_, plan_.queries() * plan_.point_tiles * words_in_tile};
  scratch<std::uint64_t> keys_{caller_, plan_.queries() * plan_.stretches * job_.keep};
  scratch<int> lengths_{caller_, plan_.queries() * plan_.stretches};
  scratch<unfinished_list> unfinished_{caller_, plan_.queries() * plan_.stretches};
  scratch<std::uint64_t> unfinished_count_{caller_, plan_.stretches};
};

/// Searches within `budget` bytes. If fewer are free it takes smaller panels, which give the same bits, as direct
/// differences alone would not. Choosing the cutoffs takes scratch too, so the whole search is what is tried again.
template <class Steps>
void find_neighbours(call& caller, const nearest_job& job, index budget, int clusters, const Steps& steps) {
  constexpr index one_tile = cluster_tile * slice_bytes;  // No smaller budget gives smaller panels.
  within_free_memory(budget, one_tile,
                     [&](index bytes) { neighbour_search(caller, job, bytes, clusters, steps).run(); });
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail::tensor

// A whole search for nearest neighbours: its panels, its scratch memory and its steps in order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "weft/custom/tensor/nearest.hpp"
#include "weft/custom/tensor/nearest/pack_kernels.hpp"
#include "weft/custom/tensor/nearest/passes.hpp"
#include "weft/custom/tensor/nearest/rerank_kernels.hpp"
#include "weft/detail/device/orders.hpp"
#include "weft/detail/dispatch/products/product_store.hpp"
#include "weft/detail/runtime/launch.hpp"
#include "weft/detail/runtime/shortage.hpp"

namespace weft::detail::tensor {

inline constexpr index nearest_scratch = index{1} << 29;

/// A list is kept in order by insertion, which is slow for long ones.
inline constexpr index most_neighbours = 128;

constexpr bool can_shortlist(const nearest_job& job) {
  const auto [m, n, k] = job.shape;
  return m > 0 && k > 0 && k <= most_dimensions && job.keep > 0 && job.keep <= min_of(n, most_neighbours) &&
         n <= largest<std::uint32_t>;
}

/// The sizes of a search that takes about `budget` bytes, or else one tile of queries and the fewest of points.
struct search_plan {
  index line_bytes;  ///< Of a packed row.
  int point_tiles;   ///< In each panel, the last too.
  int groups_in_tile = 1;
  int query_tiles;  ///< In each panel but the last.
  int stretches;

  constexpr search_plan(product_shape shape, index keep, index budget)
      : line_bytes(ceil_div(2 * shape.k, slice_bytes) * slice_bytes),
        point_tiles(static_cast<int>(max_of<index>(even_panels(shape.n, budget / 4 / (line_bytes + 12), 4096),
                                                   ceil_div(keep, most_groups_in_tile)))) {
    // With four groups for each neighbour, about a seventh more points pass the cutoff than are kept.
    while (keep > 1 && groups() < 4 * keep && groups_in_tile < most_groups_in_tile) groups_in_tile *= 4;
    const index list_bytes = 8 * keep + 4;
    // Choosing the cutoff takes scratch of its own, a few times the size of what it chooses from.
    const index query_bytes = line_bytes + 8 + 16 * index{groups()} + 12 * keep + points() / 8 + list_bytes;
    query_tiles = even_panels(shape.m, (budget / 8 * 7 - points() * (line_bytes + 12)) / query_bytes, 1 << 16);
    constexpr index enough_threads = on_gpu ? 1 << 18 : 1 << 10;
    const index most_lists = min_of(enough_threads, budget / 8 / list_bytes);
    stretches = static_cast<int>(max_of<index>(1, min_of<index>(most_lists / queries(), min_of(point_tiles, 128))));
  }

  constexpr index points() const { return index{point_tiles} * cluster_tile; }
  constexpr index queries() const { return index{query_tiles} * cluster_tile; }
  constexpr int groups() const { return point_tiles * groups_in_tile; }

 private:
  /// The tiles in each of the fewest even panels that hold `lines`.
  static constexpr int even_panels(index lines, index most_lines, index most_tiles) {
    const index tiles = ceil_div(lines, cluster_tile);
    const index panels = ceil_div(tiles, max_of<index>(1, min_of(most_lines / cluster_tile, most_tiles)));
    return static_cast<int>(ceil_div(tiles, panels));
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
    launch(caller_, blocks<centring::threads>(ceil_div(k, centring::threads)),
           centring{job_.y, n, dimensions(), centre_.data(), largest_norm_.data()});
    for (index query = 0; query < m; query += plan_.queries()) {
      const centred_rows queries = panel(job_.x, query, min_of(plan_.queries(), m - query), packed_queries_);
      const neighbour_lists lists{keys_.data(), lengths_.data(), queries.count, plan_.stretches, keep()};
      launch(caller_, blocks_for(queries.count), query_packing{queries, query_terms_.data()});
      for (index point = 0; point < n; point += plan_.points()) {
        const centred_rows points = panel(job_.y, point, min_of(plan_.points(), n - point), packed_points_);
        if (query == 0 || n > plan_.points()) pack_points(points);
        shortlist(queries.count);
        rerank(queries, points, point, lists);
      }
      launch(caller_, blocks_for(lists),
             list_merging{lists, from_row(job_.values, query), from_row(job_.positions, query)});
    }
  }

 private:
  int dimensions() const { return static_cast<int>(job_.shape.k); }
  int keep() const { return static_cast<int>(job_.keep); }

  template <class T>
  static strided<T> from_row(strided<T> x, index row) {
    return {x.data != nullptr ? &x(row, 0) : nullptr, x.row_stride, x.col_stride};
  }

  static grid<1, pack_threads> blocks_for(index lines) {
    return blocks<pack_threads>(ceil_div(lines, centred_rows::in_block));
  }
  static grid<1, rerank_threads> blocks_for(const neighbour_lists& lists) {
    return blocks<rerank_threads>(ceil_div(lists.count(), rerank_threads));
  }

  centred_rows panel(strided<const float> x, index first, index count, const scratch<std::uint32_t>& packed) const {
    return {from_row(x, first),
            static_cast<int>(count),
            dimensions(),
            has_wide_rows(x),
            centre_.data(),
            packed.data(),
            static_cast<int>(plan_.line_bytes / 4)};
  }

  float* upper_terms() const { return point_terms_.data() + plan_.points(); }
  float* lower_terms() const { return point_terms_.data() + 2 * plan_.points(); }

  void pack_points(const centred_rows& points) const {
    float* const norms = point_terms_.data();
    launch(caller_, blocks_for(plan_.points()),
           point_measuring{points, plan_.point_tiles, norms, largest_norm_.data()});
    launch(caller_, blocks_for(plan_.points()),
           point_packing{points, plan_.point_tiles, norms, largest_norm_.data(), upper_terms(), lower_terms()});
  }

  void shortlist(int queries) const {
    const auto scores = [&](const float* point_terms) {
      return scoring{{reinterpret_cast<const std::byte*>(packed_queries_.data()), queries, plan_.line_bytes},
                     {reinterpret_cast<const std::byte*>(packed_points_.data()), plan_.points(), plan_.line_bytes},
                     plan_.line_bytes,
                     {static_cast<int>(ceil_div(queries, cluster_tile)), plan_.point_tiles, clusters_},
                     query_terms_.data(),
                     point_terms,
                     largest_norm_.data(),
                     plan_.queries()};
    };
    steps_(caller_, bounding_pass{scores(upper_terms()), plan_.groups_in_tile, least_.data()});
    const strided<float> best{best_.data(), 1, plan_.queries()};
    steps_(caller_, rank_job<strided<const float>, ascending>{{least_.data(), 1, plan_.queries()},
                                                              best,
                                                              {best_groups_.data(), 1, plan_.queries()},
                                                              {queries, plan_.groups()},
                                                              job_.keep,
                                                              {{}, false}});
    steps_(caller_, marking_pass{scores(lower_terms()), &best(0, job_.keep - 1), marks_.data()});
  }

  void rerank(const centred_rows& queries, const centred_rows& points, index first_point,
              const neighbour_lists& lists) const {
    const bool one_list = plan_.stretches == 1 && job_.shape.n <= plan_.points();
    launch(caller_, blocks_for(lists),
           reranking{queries.rows,
                     points.rows,
                     dimensions(),
                     queries.wide && points.wide ? dimensions() : 0,
                     static_cast<unsigned>(first_point),
                     !one_list || job_.values.data != nullptr,
                     {marks_.data(), plan_.queries(), plan_.point_tiles, points.count},
                     {job_.nan_first},
                     lists});
  }

  call& caller_;
  nearest_job job_;
  search_plan plan_;
  int clusters_;
  Steps steps_;
  scratch<float> centre_{caller_, job_.shape.k};
  scratch<unsigned> largest_norm_{caller_, 1};
  scratch<std::uint32_t> packed_queries_{caller_, plan_.queries() * plan_.line_bytes / 4};
  scratch<std::uint32_t> packed_points_{caller_, plan_.points() * plan_.line_bytes / 4};
  scratch<query_terms> query_terms_{caller_, plan_.queries()};
  scratch<float> point_terms_{caller_, 3 * plan_.points()};
  scratch<float> least_{caller_, plan_.queries() * plan_.groups()};
  scratch<float> best_{caller_, plan_.queries() * job_.keep};
  scratch<index> best_groups_{caller_, plan_.queries() * job_.keep};
  scratch<std::uint64_t> marks_{caller_, plan_.queries() * plan_.point_tiles * words_in_tile};
  scratch<std::uint64_t> keys_{caller_, plan_.queries() * plan_.stretches * job_.keep};
  scratch<int> lengths_{caller_, plan_.queries() * plan_.stretches};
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

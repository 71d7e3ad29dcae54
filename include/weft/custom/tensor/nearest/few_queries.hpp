// A search for a few queries, which reads the points once for each eight. It needs no tensor cores.
#pragma once

#include <type_traits>

#include "weft/custom/tensor/nearest.hpp"
#include "weft/custom/tensor/nearest/few_queries_kernels.hpp"
#include "weft/custom/tensor/nearest/select_kernel.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail::tensor {

/// Their ranks take 64 MiB for eight queries.
inline constexpr index points_ranked_at_once = index{chunked_ranks::most_chunks} * chunked_ranks::chunk;

/// Bytes are multiplied four to an instruction, which takes two of one type.
inline bool can_read_once(const nearest_job& job) { return !job.sums_integers() || job.x.type == job.y.type; }

template <class Use>
auto with_ranking_kernel(const nearest_job& job, const Use& use) {
  using of_short_rows = point_ranking<int, true>;
  if (!job.sums_integers()) return use(std::type_identity<point_ranking<float>>{});
  if (job.shape.k <= of_short_rows::longest_slice) return use(std::type_identity<of_short_rows>{});
  return use(std::type_identity<point_ranking<int>>{});
}

inline namespace WEFT_PER_COMPILER {

class few_queries_search {
 public:
  /// `panel` is at most `points_ranked_at_once`.
  few_queries_search(const call& caller, const nearest_job& job, index panel)
      : caller_(caller), job_(job), panel_(min_of(panel, job.shape.n)) {}

  void run() const {
    const auto [m, n, k] = job_.shape;
    if (prepared_ > 0) launch(caller_, blocks<warp_size>(m), preparing(0));
    for (index query = 0; query < m; query += queries_at_once) {
      const auto queries = static_cast<int>(min_of<index>(queries_at_once, m - query));
      for (index point = 0; point < n; point += panel_) {
        const chunked_ranks ranks{ranks_.data(), ranks_.data() + together_ * panel_,
                                  static_cast<int>(min_of(panel_, n - point))};
        with_ranking_kernel(
            job_, [&]<class Kernel>(std::type_identity<Kernel>) { rank<Kernel>(query, queries, point, ranks); });
        launch(caller_, blocks<key_selecting::threads>(queries),
               key_selecting{ranks, static_cast<unsigned>(point), static_cast<int>(job_.keep), kept_.data(),
                             point + panel_ >= n, job_.order, job_.to, query});
      }
    }
  }

 private:
  bool is_lone_query() const {
    const auto room = []<class Kernel>(std::type_identity<Kernel>) { return +Kernel::lone_words; };
    return job_.shape.m == 1 && pitch_ <= with_ranking_kernel(job_, room);
  }

  query_preparing preparing(index query) const {
    return {job_.x, job_.by, job_.sums_integers(), {words_.data() + query * pitch_, pitch_, sizes_.data() + query}};
  }

  template <class Kernel>
  void rank(index query, int queries, index point, const chunked_ranks& ranks) const {
    const auto suits = [&](int bytes) {
      return job_.y.has_rows_aligned_to(bytes) && job_.shape.k * job_.y.size % bytes == 0;
    };
    launch(caller_, blocks<Kernel::threads>(ranks.chunks()),
           Kernel{job_.y.from_row(point), suits(16) ? 16 : (suits(4) ? 4 : 0), preparing(query), queries, job_.by,
                  job_.order, ranks});
  }

  const call& caller_;
  nearest_job job_;
  index panel_;
  index together_ = min_of<index>(job_.shape.m, queries_at_once);
  int pitch_ = static_cast<int>(ceil_div(job_.shape.k, 32)) * (job_.sums_integers() ? 8 : 32);  ///< In whole steps.
  index prepared_ = is_lone_query() ? 0 : job_.shape.m;
  scratch<std::uint32_t> words_{caller_, prepared_ * pitch_};
  scratch<query_size> sizes_{caller_, prepared_};
  scratch<std::uint32_t> ranks_{caller_, together_ * (panel_ + ceil_div(panel_, chunked_ranks::chunk))};
  scratch<std::uint64_t> kept_{caller_, panel_ < job_.shape.n ? together_ * job_.keep : 0};
};

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail::tensor

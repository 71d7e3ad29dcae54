// A reduction or top_k of a stored product, whose long lines are cut so that a panel has enough of them.
#pragma once

#include "weft/detail/dispatch/products/join_lines.hpp"
#include "weft/detail/dispatch/products/narrow_sums.hpp"

namespace weft::detail {

inline namespace WEFT_PER_COMPILER {

/// Does a fold_job on lines, which join_folds() must take.
template <class From, class Fold, class Sink>
void reduce_in_sections(call& caller, const fold_job<From, Fold, Sink>& job, index bytes) {
  constexpr choice automatic = choice::automatic;
  const extent panel = panel_within<From>(bytes, job.shape, 1, 2);
  if (panel.cols == job.shape.cols) return run_in_panels<automatic>(caller, job, bytes);
  caller.took("product stored in panels");
  product_store<automatic> store(caller);
  const index sections = ceil_div(job.shape.cols, panel.cols);
  for (index row = 0; row < job.shape.rows; row += panel.rows) {
    const index lines = min_of(panel.rows, job.shape.rows - row);
    auto band = job;
    band.sink = from_line(job.sink, row);
    join_folds<automatic>(caller, band, {lines, sections, panel.cols}, [&](const Sink& parts) {
      for (index section = 0; section < sections; ++section) {
        const index col = section * panel.cols;
        const extent shape{lines, min_of(panel.cols, job.shape.cols - col)};
        auto from = store.part(job.from, {row, col, shape});
        run<automatic>(caller, fold_job<decltype(from), Fold, Sink>{from, shape, false, job.fold,
                                                                    from_line(parts, section, sections)});
      }
    });
  }
}

template <class From, class Less>
void reduce_in_sections(call& caller, const rank_job<From, Less>& job, index bytes) {
  constexpr choice automatic = choice::automatic;
  // Sections are long enough for their candidates to be few, and to take no more memory than a panel.
  const double for_memory = 2 * std::sqrt(static_cast<double>(job.shape.cols) * static_cast<double>(job.keep));
  const index least_width = max_of(64 * job.keep, static_cast<index>(for_memory));
  const extent panel = panel_within<From>(bytes, job.shape, least_width, 3);  // Each section has a sort to pay for.
  if (panel.cols + job.keep > job.shape.cols) return run_in_panels<automatic>(caller, job, bytes);
  product_store<automatic> store(caller);
  for (index row = 0; row < job.shape.rows; row += panel.rows)
    rank_sections(caller, store, job, row, {min_of(panel.rows, job.shape.rows - row), panel.cols});
}

/// Does a reduction or top_k on the lines of stored products. Only `automatic` pays in build time for the quickest way.
template <choice Choice, class Job>
void reduce_stored(call& caller, const Job& job) {
  if constexpr (Choice == choice::automatic) {
    with_narrow_sums(caller, job, [&](const auto& narrow) {
      using value = typename decltype(narrow.from)::value_type;
      constexpr bool has_many_kernels = requires { narrow.keep; } || one_of<value, std::int64_t, std::uint64_t>;
      constexpr index least = has_many_kernels ? largest_panel_bytes : large_panel_bytes;
      const index most = panel_bytes<Choice>(narrow.from, narrow.shape, least);
      // An argsort may write over its input, so it cannot start again if memory runs out. No other output may overlap.
      if constexpr (requires { narrow.keep; }) {
        if (narrow.keep == narrow.shape.cols) return run_in_panels<Choice>(caller, narrow, most);
      }
      within_free_memory(most, usual_panel_bytes, [&](index bytes) { reduce_in_sections(caller, narrow, bytes); });
    });
  } else {
    run_in_panels<Choice>(caller, job);
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

// Plans a product with one row or one column.
#pragma once

#include <bit>
#include <cstdint>

#include "weft/custom/lines/reduce.hpp"
#include "weft/custom/product/vector_kernels.hpp"
#include "weft/detail/device/products/terms.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {

/// How long the sections of a line should be when `sharers` threads take each.
inline index section_length_for(line_shape shape, int sharers) {
  constexpr index least_each = on_gpu ? 32 : 8;  // Less than this does not pay for a second pass.
  constexpr index most_each = 4096;              // More would let a float sum drift.
  const index wanted_threads = index{multiprocessors()} * fold_threads * (on_gpu ? 16 : 1);
  const index sections = max_of<index>(1, wanted_threads / sharers / shape.lines);
  const index each = min_of(most_each, max_of(least_each, ceil_div(shape.length, sections * sharers)));
  return ceil_div(each, least_each) * least_each * sharers;
}

inline namespace WEFT_PER_COMPILER {

template <bool Along, class Source, class Fold, class Sink>
void fold_terms(const call& caller, const Source& source, line_shape shape, const Fold& fold, const Sink& sink) {
  using sum = typename Fold::sum;
  const auto quarter = static_cast<std::uint64_t>(min_of<index>(ceil_div(shape.length, 4), warp_size));
  const int sharers = Along ? static_cast<int>(std::bit_ceil(quarter)) : 1;
  const index section_length = section_length_for(shape, sharers);
  const index sections = ceil_div(shape.length, section_length);
  const scratch<sum> section_sums(caller, sections > 1 ? shape.lines * sections : 0);

  using work_type = fold_work<Source, Fold, Sink>;
  const work_type work{source, fold, sink, shape, sections, section_length, section_sums.data()};
  const auto grid = blocks<fold_threads>(ceil_div(shape.lines * sections * sharers, fold_threads));
  if constexpr (Along) {
    launch(caller, grid, fold_along<work_type>{work, std::countr_zero(static_cast<unsigned>(sharers))});
  } else {
    launch(caller, grid, fold_across<work_type>{work});
  }
  if (sections > 1)
    merge_lines(caller, strided<const sum>{section_sums.data(), sections, 1}, {shape.lines, sections}, fold, sink);
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

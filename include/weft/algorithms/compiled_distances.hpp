// The jobs on distances that are compiled into the library. Plain C++ files reach the rest through these and those of
// compiled.hpp, by converting operands and by storing panels.
#pragma once

#include "weft/algorithms/compiled.hpp"
#include "weft/core/metrics.hpp"
#include "weft/views/oriented.hpp"
#include "weft/views/product.hpp"

namespace weft::detail {

using float_distances = oriented_access<product_access<strided<const float>, strided<const float>, squared_l2>>;

// clang-format off
#define WEFT_DISTANCES_OF(X, T) \
  X(compiled_product<T, T, squared_l2>) X(compiled_product<T, T, l1>) X(compiled_product<T, T, chebyshev>)
#define WEFT_COMPILED_DISTANCES(X) \
  WEFT_DISTANCES_OF(X, float) WEFT_DISTANCES_OF(X, double) WEFT_DISTANCES_OF(X, std::int64_t)
#define WEFT_COMPILED_NEIGHBOURS(X) X(extreme_job<float_distances>) X(rank_job<float_distances, ascending>)
// clang-format on

#define WEFT_DECLARE(...) void run_compiled(call& owner, const __VA_ARGS__& job);
WEFT_COMPILED_DISTANCES(WEFT_DECLARE)
WEFT_COMPILED_NEIGHBOURS(WEFT_DECLARE)
#undef WEFT_DECLARE

/// Where each line's `count` candidates came from. Every `per_part` of them count their positions from a place that is
/// `part_distance` further along the line.
struct candidate_origins {
  const index* positions;
  index count;
  index per_part;
  index part_distance;
};

/// Replaces each of `winners`, a place among its line's candidates, with that candidate's position in the line.
void trace_positions(const call& owner, const strided<index>& winners, extent shape, const candidate_origins& origins);

}  // namespace weft::detail

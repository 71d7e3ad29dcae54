// The last steps of a search among the elements of a product view.
#pragma once

#include "weft/detail/device/access/strided.hpp"
#include "weft/detail/device/fault_reporter.hpp"
#include "weft/detail/device/numbers.hpp"

namespace weft::detail {

/// Where each line's `count` candidates came from. Every `per_part` of them count their positions from a place that is
/// `part_distance` further along the line.
struct candidate_origins {
  const index* positions;
  index count;
  index per_part;
  index part_distance;
};

/// Replaces a place among a line's candidates with that candidate's position in the line.
struct trace_position {
  strided<index> winners;
  index cols;
  candidate_origins origins;

  WEFT_DEVICE void operator()(index n) const {
    const index line = n / cols;
    index& winner = winners(line, n % cols);
    winner = origins.positions[line * origins.count + winner] + winner / origins.per_part * origins.part_distance;
  }
};

struct report_saturated {
  strided<const std::int64_t> distances;
  index cols;
  fault_reporter faults{};

  WEFT_DEVICE void operator()(index n) const {
    constexpr std::int64_t most = largest<std::int64_t>;
    faults.report_if(distances(n / cols, n % cols) == most, fault_kind::distance_overflow, most);
  }
};

}  // namespace weft::detail

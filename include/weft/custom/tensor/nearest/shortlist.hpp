// How a shortlist lays out its points, groups and marks.
#pragma once

#include "weft/custom/tensor/schedule.hpp"

namespace weft::detail::tensor {

/// The point in a packed line. Points are dealt to the tiles in turn, so that sorted ones spread over the groups.
WEFT_HOST_DEVICE constexpr int point_in(int line, int tiles) {
  return line % cluster_tile * tiles + line / cluster_tile;
}

inline constexpr int most_groups_in_tile = 16;

/// The group of a tile's column, among 1, 4 or 16. Like the marks, groups follow the layout of the sums in registers.
WEFT_HOST_DEVICE constexpr int group_of(int col, int groups_in_tile) { return col / 2 % groups_in_tile; }

/// The marks of one query in one tile.
inline constexpr int words_in_tile = cluster_tile / 64;
WEFT_HOST_DEVICE constexpr int marked_column(int word, int bit) { return bit / 2 * 8 + word * 2 + bit % 2; }

struct alignas(8) query_terms {
  float scale;
  float margin;  ///< Twice its share of the error.
};

}  // namespace weft::detail::tensor

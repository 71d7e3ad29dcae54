#include "weft/host/loops.hpp"
#include "weft/host/runs.hpp"

namespace weft::detail {

void philox_blocks(std::uint64_t key, std::uint64_t first, philox_block* blocks) {
  with_wide_lanes([=] {
    for_each_lane(philox_lanes, [=](index n) {
      const philox_block block = philox_at(first + n, key);
      for (int w = 0; w < 4; ++w) blocks[n].words[w] = block.words[w];
    });
  });
}

}  // namespace weft::detail

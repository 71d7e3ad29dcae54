#include "define.hpp"
#include "weft/algorithms/product_views.hpp"

namespace weft::detail {
namespace {

struct tracing_kernel {
  static constexpr int threads = on_gpu ? 256 : 1;
  static constexpr index each = on_gpu ? 1 : 4096;

  strided<index> winners;
  extent shape;
  candidate_origins origins;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const index first = (block.number() * threads + block.thread()) * each;
    for (index n = first; n < min_of(first + each, shape.size()); ++n) {
      const index line = n / shape.cols;
      index& winner = winners(line, n % shape.cols);
      winner = origins.positions[line * origins.count + winner] + winner / origins.per_part * origins.part_distance;
    }
  }
};

}  // namespace

WEFT_COMPILED_NEIGHBOURS(WEFT_DEFINE)

void trace_positions(const call& owner, const strided<index>& winners, extent shape, const candidate_origins& origins) {
  using kernel = tracing_kernel;
  launch(owner, blocks<kernel::threads>(ceil_div(shape.size(), kernel::threads * kernel::each)),
         kernel{winners, shape, origins});
}

}  // namespace weft::detail

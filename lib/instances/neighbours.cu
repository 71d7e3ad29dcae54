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

struct saturation_kernel {
  static constexpr int threads = tracing_kernel::threads;
  static constexpr index each = tracing_kernel::each;

  strided<const std::int64_t> distances;
  extent shape;
  fault_reporter faults{};

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    constexpr std::int64_t top = largest<std::int64_t>;
    const index first = (block.number() * threads + block.thread()) * each;
    for (index n = first; n < min_of(first + each, shape.size()); ++n) {
      faults.report_if(distances(n / shape.cols, n % shape.cols) == top, fault_kind::distance_overflow, top);
    }
  }
};

}  // namespace

WEFT_COMPILED_NEIGHBOURS(WEFT_DEFINE)

void trace_positions(const call& caller, const strided<index>& winners, extent shape,
                     const candidate_origins& origins) {
  using kernel = tracing_kernel;
  launch(caller, blocks<kernel::threads>(ceil_div(shape.size(), kernel::threads * kernel::each)),
         kernel{winners, shape, origins});
}

void require_unsaturated(const call& caller, const strided<const std::int64_t>& distances, extent shape) {
  using kernel = saturation_kernel;
  launch(caller, blocks<kernel::threads>(ceil_div(shape.size(), kernel::threads * kernel::each)),
         kernel{distances, shape});
}

}  // namespace weft::detail

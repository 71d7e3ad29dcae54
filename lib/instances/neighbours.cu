#include "define.hpp"
#include "weft/algorithms/product_views.hpp"
#include "weft/detail/dispatch/for_each_element.hpp"

namespace weft::detail {

WEFT_COMPILED_NEIGHBOURS(WEFT_DEFINE)

void trace_positions(const call& caller, const strided<index>& winners, extent shape,
                     const candidate_origins& origins) {
  for_each_element(caller, shape.size(), trace_position{winners, shape.cols, origins});
}

void require_unsaturated(const call& caller, const strided<const std::int64_t>& distances, extent shape) {
  for_each_element(caller, shape.size(), report_saturated{distances, shape.cols});
}

}  // namespace weft::detail

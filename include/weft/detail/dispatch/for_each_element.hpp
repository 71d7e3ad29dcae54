// A parallel loop that every compiler and back end has.
#pragma once

#ifdef WEFT_BACKEND_CPU
#include "weft/library/pipeline.hpp"
#else
#include "weft/custom/copy/element_kernel.hpp"
#include "weft/detail/runtime/launch.hpp"
#endif

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

/// Calls `f(n)` on the device for each n below `count`, without waiting.
template <class F>
void for_each_element(const call& caller, index count, const F& f) {
#ifdef WEFT_BACKEND_CPU
  for_each_index(caller, count, f);
#else
  using kernel = element_kernel<F>;
  launch(caller, blocks<kernel::threads>(ceil_div(count, kernel::threads * kernel::each)), kernel{count, f});
#endif
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

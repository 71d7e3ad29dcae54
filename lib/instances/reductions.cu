#include "define.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/algorithms/scan.hpp"
#include "weft/algorithms/softmax.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "weft/library/cub_sum.hpp"
#endif

namespace weft::detail {

WEFT_COMPILED_REDUCTIONS(WEFT_DEFINE)

#define WEFT_DEFINE_MERGE(...)                                                                       \
  void merge_compiled(const call& caller, const __VA_ARGS__& job, decltype(job.fold)::sum* totals) { \
    fold_in_passes(caller, job, totals);                                                             \
  }
WEFT_COMPILED_MERGES(WEFT_DEFINE_MERGE)

}  // namespace weft::detail

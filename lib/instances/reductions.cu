#include "define.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/algorithms/scan.hpp"
#include "weft/algorithms/softmax.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "weft/library/cub_sum.hpp"
#endif

namespace weft::detail {
WEFT_COMPILED_REDUCTIONS(WEFT_DEFINE)
}

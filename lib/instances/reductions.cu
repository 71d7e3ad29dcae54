#include "define.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/algorithms/scan.hpp"
#include "weft/algorithms/softmax.hpp"

namespace weft::detail {
WEFT_COMPILED_REDUCTIONS(WEFT_DEFINE)
}

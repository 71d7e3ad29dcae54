#include "define.hpp"
#include "weft/algorithms/reduce.hpp"

namespace weft::detail {
WEFT_COMPILED_REDUCTIONS(WEFT_DEFINE)
}

#include "define.hpp"
#include "weft/algorithms/copy.hpp"
#include "weft/algorithms/reduce.hpp"

namespace weft::detail {
WEFT_COMPILED_PATHS(WEFT_DEFINE)
}

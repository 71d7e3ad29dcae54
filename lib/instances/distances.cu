#include "define.hpp"
#include "weft/algorithms/matmul.hpp"

namespace weft::detail {
WEFT_COMPILED_DISTANCES(WEFT_DEFINE)
}

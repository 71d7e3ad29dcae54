#include "define.hpp"
#include "weft/algorithms/copy.hpp"

namespace weft::detail {
WEFT_COMPILED_ELEMENTWISE(WEFT_DEFINE)
}

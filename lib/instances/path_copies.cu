#include "define.hpp"
#include "weft/algorithms/copy.hpp"
#include "weft/algorithms/keep_infinities.hpp"

namespace weft::detail {
WEFT_COMPILED_PATH_COPIES(WEFT_DEFINE)
}

#include "define.hpp"
#include "weft/algorithms/copy.hpp"
#include "weft/algorithms/keep_infinities.hpp"
#include "weft/algorithms/survey.hpp"

namespace weft::detail {
WEFT_COMPILED_PATH_COPIES(WEFT_DEFINE)
WEFT_COMPILED_SURVEYS(WEFT_DEFINE)
}  // namespace weft::detail

#include "define.hpp"
#include "weft/algorithms/copy.hpp"
#include "weft/detail/device/products/path_conversions.hpp"
#include "weft/detail/dispatch/graphs/survey.hpp"

namespace weft::detail {
WEFT_COMPILED_PATH_COPIES(WEFT_DEFINE)
WEFT_COMPILED_SURVEYS(WEFT_DEFINE)
}  // namespace weft::detail

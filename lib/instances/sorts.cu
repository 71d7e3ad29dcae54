#include "define.hpp"
#include "weft/algorithms/sort.hpp"

namespace weft::detail {

WEFT_COMPILED_SORTS(WEFT_DEFINE)

void sort_chunk_numbers(const call& caller, strided<index> numbers, extent shape) {
  sort_by_merging(caller, sort_job<strided<const index>, ascending>{read_only(numbers), numbers, shape, {{}, false}});
}

}  // namespace weft::detail

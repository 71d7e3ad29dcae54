// The two radix sorts that serve every element type.
#include "weft/library/radix_sort.hpp"

#include "weft/library/pipeline.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cub/device/device_radix_sort.cuh>
#else
#include "weft/host/radix_sort.hpp"
#endif

namespace weft::detail {
namespace {

template <class Word>
void sort_pairs([[maybe_unused]] const call& caller, radix_pairs<Word>& pairs, index count, [[maybe_unused]] int bits) {
#ifdef WEFT_BACKEND_CUDA
  cub::DoubleBuffer<Word> keys(pairs.keys, pairs.spare_keys);
  cub::DoubleBuffer<Word> payloads(pairs.payloads, pairs.spare_payloads);
  with_workspace(caller, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, payloads, static_cast<Word>(count), 0, bits,
                                           or_legacy(caller.stream()));
  });
  pairs = {keys.Current(), payloads.Current(), keys.Alternate(), payloads.Alternate()};
#else
  // Thrust's sort on the host binds a null reference, which UndefinedBehaviorSanitizer stops at.
  radix_sort_lines(pairs, 1, count);
#endif
}

}  // namespace

void radix_sort(const call& caller, radix_pairs<std::uint32_t>& pairs, index count, int bits) {
  sort_pairs(caller, pairs, count, bits);
}

void radix_sort(const call& caller, radix_pairs<std::uint64_t>& pairs, index count, int bits) {
  sort_pairs(caller, pairs, count, bits);
}

}  // namespace weft::detail

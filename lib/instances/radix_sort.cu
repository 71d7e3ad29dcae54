// The two radix sorts that serve every element type.
#include "weft/library/radix_sort.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cub/device/device_radix_sort.cuh>
#else
#include <thrust/sort.h>
#endif

namespace weft::detail {
namespace {

template <class Word>
void sort_pairs([[maybe_unused]] const call& owner, radix_pairs<Word>& pairs, index count, [[maybe_unused]] int bits) {
#ifdef WEFT_BACKEND_CUDA
  cub::DoubleBuffer<Word> keys(pairs.keys, pairs.spare_keys);
  cub::DoubleBuffer<Word> payloads(pairs.payloads, pairs.spare_payloads);
  with_workspace(owner, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, payloads, static_cast<Word>(count), 0, bits,
                                           owner.stream());
  });
  pairs = {keys.Current(), payloads.Current(), keys.Alternate(), payloads.Alternate()};
#else
  thrust::stable_sort_by_key(thrust::seq, pairs.keys, pairs.keys + count, pairs.payloads);
#endif
}

}  // namespace

void radix_sort(const call& owner, radix_pairs<std::uint32_t>& pairs, index count, int bits) {
  sort_pairs(owner, pairs, count, bits);
}

void radix_sort(const call& owner, radix_pairs<std::uint64_t>& pairs, index count, int bits) {
  sort_pairs(owner, pairs, count, bits);
}

}  // namespace weft::detail

// The two radix sorts that serve every element type.
#include "weft/library/radix_sort.hpp"

#include "weft/library/pipeline.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cub/device/device_radix_sort.cuh>
#else
#include <array>
#include <numeric>
#include <utility>
#endif

namespace weft::detail {
namespace {

template <class Word>
void sort_pairs([[maybe_unused]] const call& caller, radix_pairs<Word>& pairs, index count, int bits) {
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
  for (int shift = 0; shift < bits; shift += 8) {
    const auto digit = [&](index n) { return pairs.keys[n] >> shift & 0xff; };
    std::array<index, 256> next{};
    for (index n = 0; n < count; ++n) ++next[digit(n)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), index{0});
    for (index n = 0; n < count; ++n) {
      const index place = next[digit(n)]++;
      pairs.spare_keys[place] = pairs.keys[n];
      pairs.spare_payloads[place] = pairs.payloads[n];
    }
    std::swap(pairs.keys, pairs.spare_keys);
    std::swap(pairs.payloads, pairs.spare_payloads);
  }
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

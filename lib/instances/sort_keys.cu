// The radix sort of keys alone, which moves half of what the sort of pairs does.
#include "weft/library/pipeline.hpp"
#include "weft/library/primitives.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cub/device/device_radix_sort.cuh>
#else
#include <array>
#include <numeric>

#include "weft/detail/device/quantiles.hpp"
#endif

namespace weft::detail {

template <class Key>
void sort_keys(const call& caller, const Key* keys, Key* sorted, index length, int bits) {
#ifdef WEFT_BACKEND_CUDA
  caller.took("cub::DeviceRadixSort");
  with_workspace(caller, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, keys, sorted, length, 0, bits, or_legacy(caller.stream()));
  });
#else
  caller.took("host radix sort");
  constexpr int digit_width = 11;
  const auto passes = static_cast<int>(ceil_div(bits, digit_width));
  const scratch<Key> spare(caller, passes > 1 ? length : 0);
  for (int pass = 0; pass < passes; ++pass) {
    const auto digit = [&](index n) {
      return radix_key<key_word_t<Key>>(keys[n]) >> pass * digit_width & ((1 << digit_width) - 1);
    };
    Key* const to = (passes - pass) % 2 == 1 ? sorted : spare.data();
    std::array<index, 1 << digit_width> next{};
    for (index n = 0; n < length; ++n) ++next[digit(n)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), index{0});
    for (index n = 0; n < length; ++n) to[next[digit(n)]++] = keys[n];
    keys = to;
  }
#endif
}

template void sort_keys(const call&, const float*, float*, index, int);
template void sort_keys(const call&, const double*, double*, index, int);
template void sort_keys(const call&, const std::int32_t*, std::int32_t*, index, int);
template void sort_keys(const call&, const std::int64_t*, std::int64_t*, index, int);

}  // namespace weft::detail

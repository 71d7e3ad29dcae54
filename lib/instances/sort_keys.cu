// The radix sort of keys alone, which moves half of what the sort of pairs does.
#include "weft/library/pipeline.hpp"
#include "weft/library/primitives.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cub/device/device_radix_sort.cuh>
#else
#include "weft/detail/device/quantiles.hpp"
#include "weft/host/radix_sort.hpp"
#endif

namespace weft::detail {

template <class Key>
void sort_keys(const call& caller, const Key* keys, Key* sorted, index length, [[maybe_unused]] int bits) {
#ifdef WEFT_BACKEND_CUDA
  caller.took("cub::DeviceRadixSort");
  with_workspace(caller, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, keys, sorted, length, 0, bits, or_legacy(caller.stream()));
  });
#else
  caller.took("host radix sort");
  using word = key_word_t<Key>;
  const scratch<word> words(caller, length);
  const scratch<word> spare(caller, length);
  for (index n = 0; n < length; ++n) words.data()[n] = radix_key<word>(keys[n]);
  radix_sort_lines<word>({words.data(), nullptr, spare.data(), nullptr}, 1, length);
  for (index n = 0; n < length; ++n) sorted[n] = value_of_key<Key>(words.data()[n]);
#endif
}

template void sort_keys(const call&, const float*, float*, index, int);
template void sort_keys(const call&, const double*, double*, index, int);
template void sort_keys(const call&, const std::int32_t*, std::int32_t*, index, int);
template void sort_keys(const call&, const std::int64_t*, std::int64_t*, index, int);

}  // namespace weft::detail

#include "ragged_peers.hpp"

#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "weft/detail/runtime/cuda_check.hpp"

namespace bench {

using weft::detail::check;

void ragged_peers::sums(const float* x, float* out) const {
  std::size_t bytes = room;
  check(cub::DeviceSegmentedReduce::Sum(workspace, bytes, x, out, lines, offsets, offsets + 1), "bench");
}

void ragged_peers::scans(const float* x, float* out) const {
  std::size_t bytes = room;
  check(cub::DeviceScan::InclusiveSumByKey(workspace, bytes, keys, x, out, elements), "bench");
}

void ragged_peers::segmented_sort(const float* x, float* out) const {
  std::size_t bytes = room;
  check(cub::DeviceSegmentedSort::StableSortKeys(workspace, bytes, x, out, elements, lines, offsets, offsets + 1),
        "bench");
}

void ragged_peers::two_sorts(const float* x, float* out, int* spare) const {
  std::size_t bytes = room;
  auto* const by_value = reinterpret_cast<float*>(spare + 2 * std::ptrdiff_t{elements});
  check(cub::DeviceRadixSort::SortPairs(workspace, bytes, x, by_value, keys, spare, elements), "bench");
  check(cub::DeviceRadixSort::SortPairs(workspace, bytes, spare, spare + elements, by_value, out, elements, 0,
                                        static_cast<int>(std::bit_width(lines - 1U))),
        "bench");
}

}  // namespace bench

// Selection, counting and runs: by CUB, or on the `cpu` back end by plain loops.
#include "weft/library/primitives.hpp"

#include "weft/library/pipeline.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>
#endif

namespace weft::detail {

#ifdef WEFT_BACKEND_CUDA

void list_flagged(const call& caller, const bool* flags, int length, int* positions, int* total) {
  caller.took("cub::DeviceSelect");
  with_workspace(caller, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(workspace, bytes, thrust::counting_iterator<int>(0), flags, positions, total,
                                      length, or_legacy(caller.stream()));
  });
}

struct add_count {
  const unsigned* more;
  index* counts;

  WEFT_DEVICE void operator()(index bin) const { counts[bin] += more[bin]; }
};

void count_bins(const call& caller, const int* bins, int length, index* counts, int count) {
  const scratch<unsigned> more(caller, count);
  caller.took("cub::DeviceHistogram");
  with_workspace(caller, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(workspace, bytes, bins, more.data(), count + 1, 0, count, length,
                                               or_legacy(caller.stream()));
  });
  for_each_index(caller, count, add_count{more.data(), counts});
}

template <class Word>
void encode_runs(const call& caller, const Word* words, int length, Word* firsts, index* lengths, int* total) {
  caller.took("cub::DeviceRunLengthEncode");
  with_workspace(caller, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(workspace, bytes, words, firsts, lengths, total, length,
                                              or_legacy(caller.stream()));
  });
}

#else

void list_flagged(const call& caller, const bool* flags, int length, int* positions, int* total) {
  caller.took("host selection");
  int count = 0;
  for (int n = 0; n < length; ++n) {
    positions[count] = n;  // With no branch to mispredict.
    count += flags[n] ? 1 : 0;
  }
  *total = count;
}

void count_bins(const call& caller, const int* bins, int length, index* counts, int count) {
  caller.took("host counting");
  for (int n = 0; n < length; ++n) {
    if (bins[n] < count) ++counts[bins[n]];
  }
}

template <class Word>
void encode_runs(const call& caller, const Word* words, int length, Word* firsts, index* lengths, int* total) {
  caller.took("host runs");
  int runs = 0;
  for (int first = 0, end = 0; first < length; first = end, ++runs) {
    while (end < length && std::memcmp(words + end, words + first, sizeof(Word)) == 0) ++end;
    std::memcpy(firsts + runs, words + first, sizeof(Word));
    lengths[runs] = end - first;
  }
  *total = runs;
}

#endif

template void encode_runs(const call&, const std::uint32_t*, int, std::uint32_t*, index*, int*);
template void encode_runs(const call&, const std::uint64_t*, int, std::uint64_t*, index*, int*);

}  // namespace weft::detail

// CUB's primitives on stored values of a few types. They are compiled into the library, so plain C++ has them too.
#pragma once

#include <cstdint>

#include "weft/detail/runtime/call.hpp"

namespace weft::detail {

/// Lists the positions of the true flags, and counts them in `total`.
void list_flagged(const call& caller, const bool* flags, int length, int* positions, int* total);

/// count_bins() has a copy of the counters for each block, so it suits only this many.
inline constexpr int most_library_bins = on_gpu ? 1 << 16 : 1 << 30;

/// Adds to `counts` how often each number below `count` is among the `bins`.
void count_bins(const call& caller, const int* bins, int length, index* counts, int count);

/// Sorts float, double, int32_t or int64_t by their low `bits`. -0 equals 0, and a NaN with a sign may come first.
template <class Key>
void sort_keys(const call& caller, const Key* keys, Key* sorted, index length, int bits);

/// Writes the first word of each run of equal ones and its length, and counts the runs in `total`.
template <class Word>
void encode_runs(const call& caller, const Word* words, int length, Word* firsts, index* lengths, int* total);

}  // namespace weft::detail

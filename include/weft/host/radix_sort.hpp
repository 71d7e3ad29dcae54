#pragma once

#include "weft/detail/device/radix_keys.hpp"

namespace weft::detail {

/// Sorts each of `lines` lines of keys, which lie end to end, stably and in place. The payloads may be null, and the
/// spares need hold only one line. The library has it for words of 32 and 64 bits.
template <class Word>
void radix_sort_lines(const radix_pairs<Word>& pairs, index lines, index length);

}  // namespace weft::detail

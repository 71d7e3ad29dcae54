// Values as plain bits.
#pragma once

#include "weft/detail/device/slots.hpp"

namespace weft::detail {

/// std::bit_cast, for device code too.
template <class To, class From>
WEFT_HOST_DEVICE WEFT_INLINE To same_bits(const From& x) {
  static_assert(sizeof(To) == sizeof(From));
  slots<To, 1> result;
  memcpy(static_cast<void*>(result.values), static_cast<const void*>(&x), sizeof(To));
  return result[0];
}

WEFT_HOST_DEVICE WEFT_INLINE int count_ones(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

/// The number of the highest bit that is set, or -1.
WEFT_HOST_DEVICE WEFT_INLINE int highest_bit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return 63 - __clzll(static_cast<long long>(bits));
#else
  return 63 - std::countl_zero(bits);
#endif
}

struct alignas(16) word16 {
  std::uint64_t halves[2];
};

template <std::size_t Bytes>
using word_of =
    std::conditional_t<Bytes == 1, std::uint8_t,
                       std::conditional_t<Bytes == 2, std::uint16_t,
                                          std::conditional_t<Bytes == 4, std::uint32_t,
                                                             std::conditional_t<Bytes == 8, std::uint64_t, word16>>>>;

/// Stands in for a type that is more than one word.
template <int Count, class Word>
struct words {
  Word all[Count];
};

template <class T>
constexpr auto word_for() {
  using word = word_of<alignof(T)>;
  if constexpr (sizeof(T) == sizeof(word)) {
    return std::type_identity<word>{};
  } else {
    return std::type_identity<words<static_cast<int>(sizeof(T) / sizeof(word)), word>>{};
  }
}

/// The type that a T is moved as, so that one kernel serves every type of that size, and NVRTC need not know T.
template <class T>
using word_t = typename decltype(word_for<T>())::type;

}  // namespace weft::detail

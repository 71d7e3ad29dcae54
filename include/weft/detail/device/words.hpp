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

struct alignas(16) word16 {
  std::uint64_t halves[2];
};

template <class T>
constexpr auto word_for() {
  if constexpr (sizeof(T) != alignof(T) || sizeof(T) > 16) {
    return std::type_identity<T>{};
  } else if constexpr (sizeof(T) == 16) {
    return std::type_identity<word16>{};
  } else if constexpr (sizeof(T) >= 4) {
    return std::conditional<sizeof(T) == 8, std::uint64_t, std::uint32_t>{};
  } else {
    return std::conditional<sizeof(T) == 2, std::uint16_t, std::uint8_t>{};
  }
}

/// The type that a T is moved as, so that one compiled kernel serves every type of that size.
template <class T>
using word_t = typename decltype(word_for<T>())::type;

}  // namespace weft::detail

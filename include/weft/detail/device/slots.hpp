// A fixed array that constructs nothing, for registers and shared memory.
#pragma once

#include "weft/core/config.hpp"

namespace weft::detail {

/// N unset values of T, which need not have a default constructor.
template <class T, int N>
union slots {
  WEFT_HOST_DEVICE slots() {}  // NOLINT(modernize-use-equals-default): the default would construct each T.
  WEFT_HOST_DEVICE WEFT_INLINE T& operator[](int i) { return values[i]; }
  WEFT_HOST_DEVICE WEFT_INLINE const T& operator[](int i) const { return values[i]; }

  T values[N];
};

/// How many values one 16-byte access moves, or 1 if they do not pack.
constexpr int values_in_16_bytes(std::size_t value_bytes) {
  return 16 % value_bytes == 0 ? static_cast<int>(16 / value_bytes) : 1;
}

template <class T>
inline constexpr int per_16_bytes = values_in_16_bytes(sizeof(T));

}  // namespace weft::detail

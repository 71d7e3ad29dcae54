// A few neighbouring values as registers hold them.
#pragma once

#include "weft/detail/device/words.hpp"

namespace weft::detail {

/// `sum` plus the dot product of the four bytes of T in `x` with those in `y`.
template <class T>
WEFT_DEVICE WEFT_INLINE int add_dot(int sum, std::uint32_t x, std::uint32_t y) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_signed_v<T>) {
    return __dp4a(static_cast<int>(x), static_cast<int>(y), sum);
  } else {
    return static_cast<int>(__dp4a(x, y, static_cast<unsigned>(sum)));
  }
#else
  for (int shift = 0; shift < 32; shift += 8)
    sum += static_cast<T>(x >> shift & 0xff) * static_cast<T>(y >> shift & 0xff);
  return sum;
#endif
}

inline constexpr std::uint32_t four_ones = 0x01010101;

/// N values of T. Those of 1 or 2 bytes stay in words until they are used: apart, each would take a register, and
/// several instructions wherever two branches meet.
template <class T, int N>
struct packed {
  static constexpr int per_unit = sizeof(T) <= 2 && N * sizeof(T) % 4 == 0 ? static_cast<int>(4 / sizeof(T)) : 1;
  static constexpr int size = N / per_unit;
  using unit = std::conditional_t<(per_unit > 1), std::uint32_t, T>;

  slots<unit, size> units;

  WEFT_DEVICE WEFT_INLINE T operator[](int j) const {
    if constexpr (per_unit == 1) {
      return units[j];
    } else {
      return same_bits<T>(static_cast<element_bits>(units[j / per_unit] >> (j % per_unit * 32 / per_unit)));
    }
  }

  /// Sets each value to `element(j)`, in order.
  template <class Element>
  WEFT_DEVICE WEFT_INLINE void set(const Element& element) {
    WEFT_UNROLL
    for (int u = 0; u < size; ++u) {
      if constexpr (per_unit == 1) {
        units[u] = element(u);
      } else {
        std::uint32_t word = 0;
        WEFT_UNROLL
        for (int j = 0; j < per_unit; ++j) {
          word |= std::uint32_t{same_bits<element_bits, T>(element(u * per_unit + j))} << (j * 32 / per_unit);
        }
        units[u] = word;
      }
    }
  }

  /// With repeat_first(), sets every value to `x`. This step does not wait for a load of `x`.
  WEFT_DEVICE WEFT_INLINE void set_first(const T& x) {
    if constexpr (per_unit == 1) {
      units[0] = x;
    } else {
      units[0] = same_bits<element_bits>(x);
    }
  }

  WEFT_DEVICE WEFT_INLINE void repeat_first() {
    if constexpr (per_unit > 1) units[0] *= per_unit == 4 ? four_ones : 0x00010001;
    WEFT_UNROLL
    for (int u = 1; u < size; ++u) units[u] = units[0];
  }

  /// One access, so `from` must be a multiple of the pack's size.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void load(Block& block, const T* from) {
    block.template load_wide<unit, size>(units.values, reinterpret_cast<const unit*>(from));
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void store(Block& block, T* to) const {
    block.template store_wide<unit, size>(reinterpret_cast<unit*>(to), units.values);
  }

 private:
  using element_bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
};

}  // namespace weft::detail

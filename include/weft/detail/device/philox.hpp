// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and how its words become random numbers.
//
// A distribution has a `value_type`, and turns one block of four words into `per_block` values.
#pragma once

#include "weft/core/functors.hpp"
#include "weft/detail/device/slots.hpp"

namespace weft::detail {

struct philox_block {
  std::uint32_t words[4];

  WEFT_HOST_DEVICE WEFT_INLINE std::uint64_t pair(int n) const {
    return std::uint64_t{words[2 * n + 1]} << 32 | words[2 * n];
  }
};

struct long_product {
  std::uint32_t high;
  std::uint32_t low;
};

WEFT_HOST_DEVICE WEFT_INLINE long_product multiply_long(std::uint32_t x, std::uint32_t y) {
#ifdef __CUDA_ARCH__
  long_product halves;  // From the lines below, ptxas makes a second instruction that adds 0.
  asm("{.reg .b64 t; mul.wide.u32 t, %2, %3; mov.b64 {%0, %1}, t;}"
      : "=r"(halves.low), "=r"(halves.high)
      : "r"(x), "r"(y));
  return halves;
#else
  const std::uint64_t whole = std::uint64_t{x} * y;
  return {static_cast<std::uint32_t>(whole >> 32), static_cast<std::uint32_t>(whole)};
#endif
}

WEFT_HOST_DEVICE WEFT_INLINE philox_block philox(philox_block x, std::uint64_t key) {
  auto low_key = static_cast<std::uint32_t>(key);
  auto high_key = static_cast<std::uint32_t>(key >> 32);
  WEFT_UNROLL
  for (int round = 0; round < 10; ++round, low_key += 0x9E3779B9, high_key += 0xBB67AE85) {
    const long_product first = multiply_long(x.words[0], 0xD2511F53);
    const long_product second = multiply_long(x.words[2], 0xCD9E8D57);
    x = {{second.high ^ x.words[1] ^ low_key, second.low, first.high ^ x.words[3] ^ high_key, first.low}};
  }
  return x;
}

/// Block `number` of the sequence that `key` gives.
WEFT_HOST_DEVICE WEFT_INLINE philox_block philox_at(std::uint64_t number, std::uint64_t key) {
  return philox({{static_cast<std::uint32_t>(number), static_cast<std::uint32_t>(number >> 32), 0, 0}}, key);
}

/// As many of the top bits as T has digits, over a power of two. No rounding can give 1.
template <class T>
struct uniform_reals {
  using value_type = T;
  static constexpr int per_block = sizeof(T) == 8 ? 2 : 4;

  WEFT_DEVICE WEFT_INLINE void operator()(const philox_block& block, T* values) const {
    constexpr int digits = !half_like<T> ? 24 : (std::same_as<T, __half> ? 11 : 8);
    WEFT_UNROLL
    for (int n = 0; n < per_block; ++n) {
      if constexpr (sizeof(T) == 8) {
        values[n] = static_cast<double>(static_cast<std::int64_t>(block.pair(n) >> 11)) * 0x1p-53;
      } else {
        values[n] =
            convert<T>(static_cast<float>(static_cast<int>(block.words[n] >> (32 - digits))) * (1.0F / (1 << digits)));
      }
    }
  }
};

/// By the Box-Muller transform.
template <class T>
struct normal_reals {
  using value_type = T;
  using real = computed_t<T>;
  static constexpr int per_block = uniform_reals<T>::per_block;

  WEFT_DEVICE WEFT_INLINE void operator()(const philox_block& block, T* values) const {
    WEFT_UNROLL
    for (int n = 0; n < per_block; n += 2) {
      constexpr auto half_turn = static_cast<real>(3.141592653589793);
      if constexpr (sizeof(T) == 8) {
        set_pair((static_cast<real>(block.pair(0)) + 0.5) * 0x1p-64,
                 static_cast<real>(static_cast<std::int64_t>(block.pair(1))) * (half_turn * 0x1p-63), values);
      } else {
        set_pair((static_cast<real>(block.words[n]) + 0.5F) * 0x1p-32F,
                 static_cast<real>(static_cast<int>(block.words[n + 1])) * (half_turn * 0x1p-31F), values + n);
      }
    }
  }

 private:
  /// `share` is in (0, 1], and `angle` in [-pi, pi].
  WEFT_DEVICE WEFT_INLINE static void set_pair(real share, real angle, T* values) {
    real radius = -2 * ::log(share);
#ifdef __CUDA_ARCH__
    // These products are rounded here, and never fused into what reads them, so a value is the same in any kernel.
    if constexpr (sizeof(T) == 8) {
      radius = ::sqrt(radius);
      values[0] = __dmul_rn(radius, ::cos(angle));
      values[1] = __dmul_rn(radius, ::sin(angle));
    } else {
      asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(radius));
      values[0] = convert<T>(__fmul_rn(radius, __cosf(angle)));
      values[1] = convert<T>(__fmul_rn(radius, __sinf(angle)));
    }
#else
    radius = ::sqrt(radius);
    values[0] = convert<T>(radius * ::cos(angle));
    values[1] = convert<T>(radius * ::sin(angle));
#endif
  }
};

/// A fraction of twice T's width, or at least 64 bits, times the count of values. The bias is under 2^-32.
template <class T>
struct uniform_integers {
  using value_type = T;
  static constexpr int per_block = sizeof(T) == 8 ? 1 : 2;

  std::uint64_t lowest;
  std::uint64_t count;  ///< 0 stands for 2^64.

  WEFT_DEVICE WEFT_INLINE void operator()(const philox_block& block, T* values) const {
    WEFT_UNROLL
    for (int n = 0; n < per_block; ++n) {
      __uint128_t scaled = __uint128_t{block.pair(n)} * count;
      if constexpr (sizeof(T) == 8) scaled += __uint128_t{block.pair(1)} * count >> 64;
      values[n] = static_cast<T>(lowest + (count == 0 ? block.pair(n) : static_cast<std::uint64_t>(scaled >> 64)));
    }
  }
};

}  // namespace weft::detail

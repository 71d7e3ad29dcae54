// How operands are cut into the narrow pieces that tensor cores multiply.
//
// A cutter turns each element into a `held` value, and `per_word` neighbours along k into one 32-bit word for each
// of its `planes`. It may also summarise what it sees, for the product to read on the GPU.
#pragma once

#include "weft/detail/device/products/arithmetic.hpp"
#include "weft/detail/device/words.hpp"

namespace weft::detail::tensor {

/// Two figures about all the elements of an operand. Each starts at 0 and is merged by taking the greater.
struct summary {
  unsigned first = 0;
  unsigned second = 0;

  WEFT_HOST_DEVICE WEFT_INLINE void merge(summary other) {
    first = max_of(first, other.first);
    second = max_of(second, other.second);
  }
};

WEFT_HOST_DEVICE WEFT_INLINE unsigned bit_length(std::uint32_t x) {
#ifdef __CUDA_ARCH__
  return 32 - __clz(static_cast<int>(x));
#else
  return static_cast<unsigned>(std::bit_width(x));
#endif
}

WEFT_HOST_DEVICE WEFT_INLINE unsigned bit_length(std::uint64_t x) {
  const auto high = static_cast<std::uint32_t>(x >> 32);
  return high != 0 ? 32 + bit_length(high) : bit_length(static_cast<std::uint32_t>(x));
}

/// The base-256 digits that an operand needs. They are its own low bytes: all unsigned, but for the top one if any
/// value is negative.
struct digits {
  int count;
  bool top_is_signed;

  /// From the summary of a digit cutter: the most bits in a magnitude, and whether any value is negative.
  WEFT_HOST_DEVICE static constexpr digits of(summary seen) {
    return {max_of(1, static_cast<int>(seen.first + seen.second + 7) / 8), seen.second != 0};
  }

  WEFT_HOST_DEVICE constexpr bool is_signed(int digit) const { return top_is_signed && digit == count - 1; }
};

/// Digit `plane` of four values, as one word.
template <class Held>
WEFT_HOST_DEVICE WEFT_INLINE std::uint32_t gather_digits(const Held* values, int plane) {
  std::uint32_t word = 0;
  WEFT_UNROLL
  for (int n = 0; n < 4; ++n) word |= static_cast<std::uint32_t>(values[n] >> 8 * plane & 0xff) << 8 * n;
  return word;
}

/// Integers of type T, for a product that wraps at the width of Word.
template <class T, class Word>
struct integer_cutter {
  static constexpr int planes = static_cast<int>(min_of(sizeof(T), sizeof(Word)));
  static constexpr int per_word = 4;
  static constexpr bool summarises = planes > 1;
  static constexpr bool keeps_bytes = planes == 1;
  /// A value as wide as the product may be read as signed, which makes -1 one digit.
  static constexpr bool is_signed = std::is_signed_v<T> || sizeof(T) >= sizeof(Word);
  using held = std::conditional_t<(planes > 4), std::uint64_t, std::uint32_t>;

  WEFT_DEVICE static held hold(T x) { return static_cast<held>(x); }
  WEFT_DEVICE static std::uint32_t word(const held* values, int plane) { return gather_digits(values, plane); }

  WEFT_DEVICE static summary summarise(held x) {
    const bool negative = is_signed && static_cast<std::make_signed_t<held>>(x) < 0;
    return {bit_length(negative ? ~x : x), negative ? 1U : 0U};
  }
};

/// Integers as their residues modulo a number below 2^32.
template <class T>
struct residue_cutter {
  static constexpr int planes = 4;
  static constexpr int per_word = 4;
  static constexpr bool summarises = true;
  static constexpr bool keeps_bytes = false;
  using held = std::uint32_t;

  modular_arithmetic<std::uint32_t, std::uint64_t> math;

  WEFT_DEVICE held hold(T x) const {
    return static_cast<std::uint64_t>(x) < math.modulus ? static_cast<held>(x) : math.template enter<held>(x);
  }
  WEFT_DEVICE static std::uint32_t word(const held* values, int plane) { return gather_digits(values, plane); }
  WEFT_DEVICE static summary summarise(held x) { return {bit_length(x), 0}; }
};

/// One bit for each element.
template <class T>
struct bit_cutter {
  static constexpr int planes = 1;
  static constexpr int per_word = 32;
  static constexpr bool summarises = false;
  static constexpr bool keeps_bytes = false;
  using held = std::uint32_t;

  WEFT_DEVICE static held hold(T x) { return convert<bool>(x) ? 1 : 0; }

  WEFT_DEVICE static std::uint32_t word(const held* values, int /*plane*/) {
    std::uint32_t bits = 0;
    WEFT_UNROLL
    for (int n = 0; n < per_word; ++n) bits |= values[n] << n;
    return bits;
  }
};

/// half or bf16, as it is.
template <class T>
struct half_cutter {
  static constexpr int planes = 1;
  static constexpr int per_word = 2;
  static constexpr bool summarises = false;
  static constexpr bool keeps_bytes = true;
  using held = std::uint32_t;

  WEFT_DEVICE static held hold(T x) { return same_bits<std::uint16_t>(x); }
  WEFT_DEVICE static std::uint32_t word(const held* values, int /*plane*/) { return values[0] | values[1] << 16; }
};

/// A float as three bf16 whose sum it is, the largest first. Each is rounded, so their signs are not correlated.
template <class T>
struct float_cutter {
  static constexpr int planes = 3;
  static constexpr int per_word = 2;
  static constexpr bool summarises = true;
  static constexpr bool keeps_bytes = false;
  using held = float;

  WEFT_DEVICE static held hold(T x) { return convert<float>(x); }

  /// Piece `plane` of `x`, as the bits of a float.
  WEFT_DEVICE WEFT_INLINE static std::uint32_t piece(float x, int plane) {
    const auto leading = [](float y) { return (same_bits<std::uint32_t>(y) + 0x8000) & 0xffff0000; };
    WEFT_UNROLL
    for (int p = 0; p < plane; ++p) x -= same_bits<float>(leading(x));
    return leading(x);
  }

  WEFT_DEVICE static std::uint32_t word(const held* values, int plane) {
    return piece(values[0], plane) >> 16 | piece(values[1], plane);
  }

  /// The bits of the largest magnitude, and the negated bits of the smallest that is not 0.
  WEFT_DEVICE static summary summarise(float x) {
    const std::uint32_t magnitude = same_bits<std::uint32_t>(x) & 0x7fffffff;
    return {magnitude, 0 - magnitude};
  }
};

/// Whether floats with these summaries lose nothing as pieces. Otherwise a piece or a product of pieces could
/// underflow, or a sum overflow, where the plain kernel's would not; infinities and NaNs fail here too.
WEFT_HOST_DEVICE constexpr bool floats_split_safely(summary a, summary b, unsigned bits_in_k) {
  const auto highest = [](summary s) { return static_cast<int>(s.first >> 23) - 127; };
  const auto lowest = [](summary s) { return s.second == 0 ? 0 : static_cast<int>((0 - s.second) >> 23) - 127; };
  return max_of(highest(a), highest(b)) < 127 && min_of(lowest(a), lowest(b)) >= -100 &&
         highest(a) + highest(b) + static_cast<int>(bits_in_k) + 2 < 127 && lowest(a) + lowest(b) >= -112;
}

}  // namespace weft::detail::tensor

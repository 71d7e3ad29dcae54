// For each kind of product on tensor cores: which pieces are multiplied, and how their sums reach the output.
//
// A method gives a plan, which is a list of partial products. Each multiplies one plane of a by one of b over a range
// of k into 32-bit sums, and may end by flushing them: `first(sum, scale)` is what an unwritten output becomes, and
// `added(old, sum, scale)` what any other does. Where `adds_atomically`, the second is the first added to `old`.
#pragma once

#include "weft/custom/tensor/pieces.hpp"
#include "weft/detail/device/folds/variance.hpp"

namespace weft::detail::tensor {

/// The bytes of k in one slice, which is what the main loop loads and multiplies at a time.
inline constexpr int slice_bytes = 128;

enum class instruction { bytes, bits, half, bfloat16 };

struct slice_range {
  int first;
  int end;
};

struct partial_product {
  int a_plane = 0;
  int b_plane = 0;
  slice_range slices;
  bool flushes = true;
  int weight = 0;       ///< A flush is worth 256 to this power.
  bool shifts = false;  ///< The sums are multiplied by 256 first.
  bool a_is_signed = false;
  bool b_is_signed = false;
  bool promotes = false;  ///< Each slice is summed apart, and added outside the tensor cores, which truncate.
};

/// A product of single pieces.
struct single_plan {
  template <class Visit>
  WEFT_HOST_DEVICE WEFT_INLINE void for_each_partial(slice_range slices, const Visit& visit) const {
    visit(partial_product{.slices = slices});
  }
};

/// A product of digits, highest weight first. Pairs of weight `weights` and up vanish from the result. Those of
/// `exact_weights` and up matter only modulo 2^32, so they share one wrapping sum by Horner's rule. Lower ones are
/// flushed before their sum can overflow.
struct digit_plan {
  /// 2^15 products of two bytes stay below 2^31.
  static constexpr int slices_between_flushes = (1 << 15) / slice_bytes;

  digits a;
  digits b;
  int weights;
  int exact_weights;

  template <class Visit>
  WEFT_HOST_DEVICE WEFT_INLINE void for_each_partial(slice_range slices, const Visit& visit) const {
    const int top = min_of(a.count + b.count - 2, weights - 1);
    int room = slices_between_flushes;
    WEFT_ROLLED
    for (int weight = top; weight >= 0; --weight) {
      const bool exact = weight < exact_weights;
      const int first_plane = max_of(0, weight - b.count + 1);
      const int last_plane = min_of(weight, a.count - 1);
      WEFT_ROLLED
      for (int plane = first_plane; plane <= last_plane; ++plane) {
        WEFT_ROLLED
        for (int first = slices.first; first < slices.end;) {
          const int end = exact ? min_of(slices.end, first + room) : slices.end;
          const bool ends_weight = plane == last_plane && end == slices.end;
          if (exact) room -= end - first;
          const bool flushes = (ends_weight && weight <= exact_weights) || room == 0;
          visit(partial_product{.a_plane = plane,
                                .b_plane = weight - plane,
                                .slices = {first, end},
                                .flushes = flushes,
                                .weight = weight,
                                .shifts = !exact && weight < top && plane == first_plane,
                                .a_is_signed = a.is_signed(plane),
                                .b_is_signed = b.is_signed(weight - plane)});
          if (flushes) room = slices_between_flushes;
          first = end;
        }
      }
    }
  }
};

/// The six products of float pieces that matter, smallest first. Only the last is large enough to need promoting.
/// A long k is taken in stretches, each flushed, so that no float takes more than some dozens of additions in a row.
struct float_plan {
  template <class Visit>
  WEFT_HOST_DEVICE WEFT_INLINE void for_each_partial(slice_range slices, const Visit& visit) const {
    const int stretch = max_of(32, (slices.end - slices.first) / 32);
    WEFT_ROLLED
    for (int first = slices.first; first < slices.end; first += stretch) {
      WEFT_ROLLED
      for (int weight = 2; weight >= 0; --weight) {
        WEFT_ROLLED
        for (int plane = 0; plane <= weight; ++plane) {
          visit(partial_product{.a_plane = plane,
                                .b_plane = weight - plane,
                                .slices = {first, min_of(slices.end, first + stretch)},
                                .flushes = weight == 0,
                                .promotes = weight == 0});
        }
      }
    }
  }
};

/// What the methods have in common unless they say otherwise.
struct plain_method {
  static constexpr bool adds_atomically = false;
  static constexpr int most_flushes = 1;
  static constexpr index least_k = 1;

  WEFT_HOST_DEVICE static bool accepts(const summary* /*seen*/) { return true; }
  WEFT_HOST_DEVICE static single_plan plan(const summary* /*seen*/) { return {}; }
  WEFT_HOST_DEVICE static std::uint32_t scale(int /*weight*/) { return 0; }
};

/// Integers that wrap at the width of Word.
template <class Word>
struct wrapping_method : plain_method {
  using out = Word;
  using sum = std::uint32_t;
  static constexpr instruction multiplies = instruction::bytes;
  static constexpr bool adds_atomically = true;
  static constexpr int weights = sizeof(Word);
  static constexpr int most_flushes = weights - 3;

  /// An operand's digits, if its type settles them; otherwise a count of 0, and its summary does.
  digits a;
  digits b;

  WEFT_HOST_DEVICE digit_plan plan(const summary* seen) const {
    return {a.count > 0 ? a : digits::of(seen[0]), b.count > 0 ? b : digits::of(seen[1]), weights, weights - 4};
  }

  WEFT_HOST_DEVICE static std::uint32_t scale(int weight) { return 8 * static_cast<std::uint32_t>(weight); }
  WEFT_HOST_DEVICE static Word first(sum s, std::uint32_t shift) {
    return weights == 4 ? s : static_cast<Word>(static_cast<std::int32_t>(s)) << shift;
  }
  WEFT_HOST_DEVICE static Word added(Word old, sum s, std::uint32_t shift) { return old + first(s, shift); }
};

/// Integers modulo a number below 2^32, stored in a Word.
template <class Word>
struct modular_method : plain_method {
  using out = Word;
  using sum = std::uint32_t;
  static constexpr instruction multiplies = instruction::bytes;
  static constexpr int weights = 7;
  static constexpr int most_flushes = weights;

  std::uint32_t modulus;
  std::uint64_t reciprocal;  ///< (2^64 - 1) / modulus.
  bool out_is_signed;

  WEFT_HOST_DEVICE static digit_plan plan(const summary* seen) {
    return {digits::of(seen[0]), digits::of(seen[1]), weights, weights};
  }

  WEFT_HOST_DEVICE std::uint32_t scale(int weight) const { return reduced(std::uint64_t{1} << 8 * weight); }
  WEFT_HOST_DEVICE Word first(sum s, std::uint32_t factor) const { return reduced(std::uint64_t{s} * factor); }

  WEFT_HOST_DEVICE Word added(Word old, sum s, std::uint32_t factor) const {
    if (old >= modulus) {  // Only what matmul_add was given can be out of range.
      const bool negative = out_is_signed && static_cast<std::make_signed_t<Word>>(old) < 0;
      old = negative ? modulus - 1 - reduced(static_cast<Word>(~old)) : reduced(old);
    }
    return reduced(std::uint64_t{s} * factor + old);
  }

  /// Barrett's reduction: the estimate of the quotient is short by at most 1.
  WEFT_HOST_DEVICE std::uint32_t reduced(std::uint64_t x) const {
    const std::uint64_t rest = x - static_cast<std::uint64_t>(__uint128_t{x} * reciprocal >> 64) * modulus;
    return static_cast<std::uint32_t>(rest >= modulus ? rest - modulus : rest);
  }
};

/// or_and, as a count of the places where both bits are set. The output is any number of the size of Word.
template <class Word>
struct boolean_method : plain_method {
  using out = Word;
  using sum = std::uint32_t;
  static constexpr instruction multiplies = instruction::bits;

  Word one;        ///< The bits of 1.
  Word magnitude;  ///< The bits that are all clear in 0, and in -0.

  WEFT_HOST_DEVICE Word first(sum s, std::uint32_t /*scale*/) const { return s != 0 ? one : Word{0}; }
  WEFT_HOST_DEVICE Word added(Word old, sum s, std::uint32_t /*scale*/) const {
    return s != 0 || (old & magnitude) != 0 ? one : Word{0};
  }
};

/// Pieces of type Piece, summed in float and stored as Out.
template <class Piece, class Out>
struct half_method : plain_method {
  using out = Out;
  using sum = float;
  static constexpr instruction multiplies = std::same_as<Piece, __half> ? instruction::half : instruction::bfloat16;

  WEFT_HOST_DEVICE static Out first(float s, std::uint32_t /*scale*/) { return convert<Out>(s); }
  WEFT_HOST_DEVICE static Out added(Out old, float s, std::uint32_t /*scale*/) {
    return convert<Out>(convert<float>(old) + s);
  }
};

struct float_method : half_method<__nv_bfloat16, float> {
  /// A shorter sum of widely scaled values is mostly one product, which the plain kernel rounds only once.
  static constexpr index least_k = 512;

  unsigned bits_in_k;

  WEFT_HOST_DEVICE bool accepts(const summary* seen) const { return floats_split_safely(seen[0], seen[1], bits_in_k); }
  WEFT_HOST_DEVICE static float_plan plan(const summary* /*seen*/) { return {}; }
};

}  // namespace weft::detail::tensor

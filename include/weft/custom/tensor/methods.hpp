// For each kind of product on tensor cores: which pieces are multiplied, and how their sums reach the output.
//
// A method gives a plan, which is a list of partial products. Each multiplies one plane of a by one of b over a range
// of k into 32-bit sums, and may end by flushing them: `first(sum, scale)` is what an unwritten output becomes, and
// `added(old, sum, scale)` what any other does. Where `adds_atomically`, the second is the first added to `old`.
#pragma once

#include "weft/custom/tensor/pieces.hpp"
#include "weft/custom/tensor/schedule.hpp"

namespace weft::detail::tensor {

enum class instruction { bytes, bits, half, bfloat16, float_pieces };

struct partial_product {
  int a_plane = 0;
  int b_plane = 0;
  slice_range slices;
  bool flushes = true;
  int weight = 0;       ///< What a flush is scaled by: a power of 256, or the number of a modulus.
  bool shifts = false;  ///< The sums are multiplied by 256 first.
  bool a_is_signed = false;
  bool b_is_signed = false;
};

/// A product of single pieces.
struct single_plan {
  template <class Visit>
  WEFT_HOST_DEVICE WEFT_INLINE void for_each_partial(const task& part, const Visit& visit) const {
    visit(partial_product{.slices = part.slices});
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
  WEFT_HOST_DEVICE WEFT_INLINE void for_each_partial(const task& part, const Visit& visit) const {
    const slice_range slices = part.slices;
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

/// What the methods have in common unless they say otherwise.
struct plain_method {
  static constexpr bool adds_atomically = false;
  static constexpr bool reads_old = true;
  static constexpr bool takes_signs = false;
  static constexpr int most_flushes = 1;
  static constexpr index least_k = 1;

  /// How many times the schedule's tasks are to be run, each time on another plane. With 0 the output is untouched.
  WEFT_HOST_DEVICE static int rounds(const findings* /*found*/) { return 1; }
  WEFT_HOST_DEVICE static single_plan plan(const findings* /*found*/) { return {}; }
  WEFT_HOST_DEVICE static std::uint32_t scale(int /*weight*/) { return 0; }
};

/// Whether the tasks that share a tile leave their sums apart. See share_kernels.hpp.
template <class Method>
concept merges_shares = std::same_as<typename Method::out, float>;

/// Digits stand back if residues were chosen.
struct digit_method : plain_method {
  using sum = std::uint32_t;
  static constexpr instruction multiplies = instruction::bytes;
  static constexpr bool takes_signs = true;

  WEFT_HOST_DEVICE static int rounds(const findings* found) {
    return found == nullptr || found->chosen.residues == 0 ? 1 : 0;
  }
};

/// Integers that wrap at the width of Word.
template <class Word>
struct wrapping_method : digit_method {
  using out = Word;
  static constexpr bool adds_atomically = true;
  static constexpr int weights = sizeof(Word);
  static constexpr int most_flushes = weights - 3;

  /// An operand's digits, if its type settles them; otherwise a count of 0, and its summary does.
  digits a;
  digits b;

  WEFT_HOST_DEVICE digit_plan plan(const findings* found) const {
    return {a.count > 0 ? a : digits::of(found->integers[0]), b.count > 0 ? b : digits::of(found->integers[1]), weights,
            weights - 4};
  }

  WEFT_HOST_DEVICE static std::uint32_t scale(int weight) { return 8 * static_cast<std::uint32_t>(weight); }
  WEFT_HOST_DEVICE static Word first(sum s, std::uint32_t shift) {
    return weights == 4 ? s : static_cast<Word>(static_cast<std::int32_t>(s)) << shift;
  }
  WEFT_HOST_DEVICE static Word added(Word old, sum s, std::uint32_t shift) { return old + first(s, shift); }
};

/// Integers from 0 to a modulus below 2^32, stored in a Word.
template <class Word>
struct modular_method : digit_method {
  using out = Word;
  static constexpr int weights = 7;
  static constexpr int most_flushes = weights;

  std::uint32_t modulus;
  std::uint64_t reciprocal;  ///< (2^64 - 1) / modulus.
  bool out_is_signed;

  WEFT_HOST_DEVICE static digit_plan plan(const findings* found) {
    return {digits::of(found->integers[0]), digits::of(found->integers[1]), weights, weights};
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

}  // namespace weft::detail::tensor

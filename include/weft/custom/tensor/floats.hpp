// Floats on tensor cores: as two halves where every sum has many terms of like size, and otherwise as three bfloat16.
// docs/tensor-cores.md has the reasons.
//
// There is one plane. In it each step of 16 elements has its pieces side by side, 32 bytes each and the largest first.
// So a slice holds two steps of halves, or one step of bfloat16 and a gap.
#pragma once

#include "weft/custom/tensor/methods.hpp"

namespace weft::detail::tensor {

WEFT_HOST_DEVICE WEFT_INLINE float power_of_two(int exponent) {
  return same_bits<float>(static_cast<std::uint32_t>(exponent + 127) << 23);
}

/// Of the bits of a magnitude. It is -127 for all that are subnormal.
WEFT_HOST_DEVICE constexpr int exponent_in(unsigned magnitude) { return static_cast<int>(magnitude >> 23) - 127; }

/// What a survey keeps of a line of floats.
struct float_tally {
  using summary = float_summary;

  unsigned peak = 0;
  int peak_at = 0;
  unsigned negated_least = 0;
  unsigned nonzeros = 0;
  float magnitudes = 0;
  float total = 0;
  float logarithms = 0;  ///< The bits of a magnitude are close to a linear function of its logarithm.

  WEFT_DEVICE WEFT_INLINE void add(float x, int at) {
    const std::uint32_t magnitude = same_bits<std::uint32_t>(x) & 0x7fffffff;
    merge({magnitude, at, 0 - magnitude, min_of(magnitude, 1U), std::fabs(x), x, static_cast<float>(magnitude)});
  }

  WEFT_DEVICE WEFT_INLINE void merge(const float_tally& other) {
    if (other.peak > peak) peak_at = other.peak_at;
    peak = max_of(peak, other.peak);
    negated_least = max_of(negated_least, other.negated_least);
    nonzeros += other.nonzeros;
    magnitudes += other.magnitudes;
    total += other.total;
    logarithms += other.logarithms;
  }

  WEFT_DEVICE summary summarise(index k) const {
    if (peak == 0) return {};
    const auto length = static_cast<float>(k);
    const auto count = static_cast<float>(nonzeros);
    const auto figure = [](float x) { return same_bits<unsigned>(std::fabs(x)); };
    return {peak,
            negated_least,
            0 - peak,
            figure(same_bits<float>(peak) / magnitudes * length),
            figure(1 - count / length),
            figure((count * static_cast<float>(peak) - logarithms) * 0x1p-23F / length)};
  }

  WEFT_DEVICE bool has_both_signs() const { return std::fabs(total) < 0.75F * magnitudes; }

  /// Whether the values are all close to one. Against weights that sum to 0, the plain kernel's sums then stay small.
  WEFT_DEVICE bool is_level(index k) const {
    const auto length = static_cast<float>(k);
    return same_bits<float>(peak) * length < std::fabs(total) * (1 + 7 / std::sqrt(length));
  }

  /// What the line's halves are worth. It leaves the peak from 2^14 to 2^15.
  WEFT_DEVICE float factor() const { return power_of_two(max_of(-100, exponent_in(peak)) - 14); }
  WEFT_HOST_DEVICE static summary* summaries_in(findings& found) { return found.floats; }
};

/// A second look at a line that one element outweighs. It is *lopsided* if that peak shares its step with much smaller
/// elements, and few come after it, as in a band or triangle near the identity. The plain kernel then rounds at the
/// peak's scale only a few times, and pieces would err up to four times as much.
struct peak_tally {
  float peak;
  int peak_at;
  int small_beside = 0;
  int after = 0;

  WEFT_DEVICE static bool is_wanted(const float_tally& line) {
    const auto peak = same_bits<float>(line.peak);
    return line.magnitudes > peak && line.magnitudes <= 2.5F * peak;
  }

  WEFT_DEVICE WEFT_INLINE void add(float x, int at) {
    const bool counts = std::fabs(x) * 0x1p25F > peak;
    small_beside += counts && std::fabs(x) * 0x1p6F < peak && at / 16 == peak_at / 16 ? 1 : 0;
    after += counts && at > peak_at ? 1 : 0;
  }

  WEFT_DEVICE void merge(const peak_tally& other) {
    small_beside += other.small_beside;
    after += other.after;
  }

  WEFT_DEVICE bool is_lopsided() const { return small_beside > 0 && after <= 8; }
};

struct float_rule {
  index k;

  WEFT_DEVICE cutting choose(const findings& found) const {
    const float_summary& a = found.floats[0];
    const float_summary& b = found.floats[1];
    const int room = 124 - static_cast<int>(bit_length(static_cast<std::uint64_t>(k)));
    // Infinities and NaNs, and sums that could overflow, are left to the plain kernel.
    if (max_of(a.peak, b.peak) >= 0x7f800000 || exponent_in(a.peak) + exponent_in(b.peak) > room)
      return {.declined = 1};
    const line_counts& rows = found.lines[0];
    const line_counts& cols = found.lines[1];
    const bool may_cancel = (are_many(rows.level, rows) && cols.of_both_signs > 0) ||
                            (are_many(cols.level, cols) && rows.of_both_signs > 0);
    if (!may_cancel && suit_halves(a, b)) return {.float_pieces = 2};
    if (are_many(rows.lopsided, rows) || are_many(cols.lopsided, cols)) return {.declined = 1};

    // The operands are scaled as high as is safe: equally, unless one needs more to keep its pieces from underflowing.
    const int total = room - exponent_in(a.peak) - exponent_in(b.peak);
    const int a_need = -102 - least_exponent(a);
    const int b_need = -102 - least_exponent(b);
    const int a_share = min_of(max_of(room / 2 - exponent_in(a.peak), a_need), total - b_need);
    const int a_shift = min_of(a_share, 126 - max_of(0, exponent_in(a.peak)));
    const int b_shift = min_of(total - a_shift, 126 - max_of(0, exponent_in(b.peak)));
    // A product of pieces may underflow only if it is far below the least float once it is scaled back.
    const bool underflows = a_shift + b_shift < 40 && least_exponent(a) + a_shift + least_exponent(b) + b_shift < -112;
    if (a_shift < a_need || b_shift < b_need || min_of(a_shift, b_shift) < -126 || underflows) return {.declined = 1};
    return {.float_pieces = 3, .shifts = {a_shift, b_shift}};
  }

 private:
  /// Enough lines to spoil the error of the whole, if each has four times its share.
  WEFT_DEVICE static bool are_many(unsigned some, const line_counts& of) { return 6 * index{some} > of.all; }

  WEFT_DEVICE static int least_exponent(const float_summary& s) {
    return s.peak == 0 ? -100 : exponent_in(0 - s.negated_least);
  }

  /// Whether every row of a and column of b have many terms in common, none of which outweighs the rest, and which are
  /// mostly large enough for halves to hold.
  WEFT_DEVICE bool suit_halves(const float_summary& a, const float_summary& b) const {
    const auto real = [](unsigned bits) { return same_bits<float>(bits); };
    const auto in_range = [](const float_summary& s) {
      return exponent_in(s.peak) <= 80 && exponent_in(0 - s.negated_low_peak) >= -80;
    };
    const auto most_depth = static_cast<float>(min_of(14U, bit_length(static_cast<std::uint64_t>(k)) + 1));
    const float in_common = 1 - real(a.zeros) - real(b.zeros);
    return in_range(a) && in_range(b) && in_common >= 0.125F &&
           real(a.depth) + real(b.depth) <= most_depth * in_common &&
           3 * real(a.crest) * real(b.crest) <= static_cast<float>(k);
  }
};

template <class T>
struct float_cutter : plain_cutter {
  static constexpr int per_word = 2;
  static constexpr int words_in_step = 8;
  static constexpr int words_in_room = 4;
  using held = float;
  using tally = float_tally;

  WEFT_DEVICE static held hold(T x) { return convert<float>(x); }

  /// Calls `put(plane, column, word)` for the pieces of the `column`th pair of values in a line.
  template <class Put>
  WEFT_DEVICE WEFT_INLINE static void cut(const float* values, const cut_place& at, const float_rule& /*rule*/,
                                          const Put& put) {
    const auto column = [&](int slots, int piece) {
      return (at.column / words_in_step * slots + piece) * words_in_step + at.column % words_in_step;
    };
    if (at.how.float_pieces == 2) {
      const auto scale = same_bits<float>(0x7f000000 - same_bits<std::uint32_t>(at.factor));
      const float x = values[0] * scale;
      const float y = values[1] * scale;
      const __half high[2] = {__float2half_rn(x), __float2half_rn(y)};
      const __half low[2] = {low_half(x, high[0]), low_half(y, high[1])};
      put(0, column(2, 0), same_bits<std::uint32_t>(high));
      put(0, column(2, 1), same_bits<std::uint32_t>(low));
    } else if (at.how.float_pieces == 3) {
      const float scale = power_of_two(at.shift);
      float rest[2] = {values[0] * scale, values[1] * scale};
      WEFT_UNROLL
      for (int piece = 0; piece < 3; ++piece)
        put(0, column(4, piece), take_bfloat16(rest[0]) >> 16 | take_bfloat16(rest[1]));
    }
  }

 private:
  /// A quarter of all floats leave a tie here. Breaking it away from 0 makes up, on average, for the tensor cores'
  /// truncating of each step's sum, and changes no value that two halves can hold.
  WEFT_DEVICE WEFT_INLINE static __half low_half(float x, __half high) {
    const float rest = x - __half2float(high);
    return __float2half_rn(rest + rest * ((rest < 0) == (x < 0) ? 0x1p-20F : -0x1p-20F));
  }

  /// Takes the nearest bfloat16 from `x`, and returns it as the bits of a float. It never rounds up to a power of two,
  /// so that leading pieces sum to no more bits than the values do.
  WEFT_DEVICE WEFT_INLINE static std::uint32_t take_bfloat16(float& x) {
    const auto bits = same_bits<std::uint32_t>(x);
    const std::uint32_t piece = min_of(bits + 0x8000, bits | 0x007fffff) & 0xffff0000;
    x -= same_bits<float>(piece);
    return piece;
  }
};

/// A long k is taken in stretches, each flushed, so that no float takes very many additions in a row.
struct float_plan {
  cutting how;
  int stretch;  ///< In slices, each of which adds to a sum twice.

  template <class Visit>
  WEFT_HOST_DEVICE WEFT_INLINE void for_each_partial(const task& part, const Visit& visit) const {
    // A task counts a slice for each step.
    const int steps_in_slice = how.float_pieces == 2 ? 2 : 1;
    const auto slices_in = [&](int steps) { return (steps + steps_in_slice - 1) / steps_in_slice; };
    const int end = slices_in(part.slices.end);
    WEFT_ROLLED
    for (int first = slices_in(part.slices.first); first < end; first += stretch)
      visit(partial_product{.slices = {first, min_of(end, first + stretch)}});
  }

  /// A sum is multiplied by this for its row, and then for its column. Three pieces have their whole shift in two
  /// halves of one sign, so that neither step overflows or underflows unless the result does.
  WEFT_HOST_DEVICE WEFT_INLINE float factor(int side, const float* of_line) const {
    const int shift = how.shifts[0] + how.shifts[1];
    return how.float_pieces == 2 ? *of_line : power_of_two(side == 0 ? -(shift / 2) : shift / 2 - shift);
  }
};

/// Each step is summed apart and added outside the tensor cores, which truncate. Of halves its products are
/// low x high, high x low and high x high, in one sum. Of bfloat16 the leading product is added first, and then the
/// sum of the five next.
struct float_method : half_method<__half, float> {
  static constexpr instruction multiplies = instruction::float_pieces;
  /// A shorter sum of widely scaled values is mostly one product, which the plain kernel rounds only once.
  static constexpr index least_k = 64;

  int stretch;

  WEFT_HOST_DEVICE static int rounds(const findings* found) { return found->chosen.declined == 0 ? 1 : 0; }
  WEFT_HOST_DEVICE float_plan plan(const findings* found) const { return {found->chosen, stretch}; }
};

// A step in 2 or 3 pieces has one or two groups of products. The products are numbered through, and each hexadecimal
// digit here, from the right, is the piece that one takes.
WEFT_HOST_DEVICE constexpr int first_in_group(int pieces, int group) {
  return pieces == 2 ? 3 * group : (group < 2 ? group : 6);
}
WEFT_HOST_DEVICE constexpr int piece_of_a(int pieces, int product) {
  return (pieces == 2 ? 0x001 : 0x101200) >> 4 * product & 3;
}
WEFT_HOST_DEVICE constexpr int piece_of_b(int pieces, int product) {
  return (pieces == 2 ? 0x010 : 0x011020) >> 4 * product & 3;
}

}  // namespace weft::detail::tensor

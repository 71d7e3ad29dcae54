// Weights become fixed-point numbers, in units of the lowest bit that any of them has, and are closed under min-plus.
// Longest paths are the shortest of the negated weights.
#include "weft/detail/dispatch/graphs/exact_paths.hpp"

#include <cmath>
#include <cstdint>

#include "define.hpp"
#include "weft/detail/device/fixed_point.hpp"
#include "weft/detail/dispatch/graphs/floyd_warshall.hpp"

namespace weft::detail {

struct exact_min_plus : semiring_tag {};

/// "No path" is a number so large that sums with it stay apart from finite ones, and so small that they do not wrap.
template <int Words>
struct exact_arithmetic : converting<fixed_point<Words>, fixed_point<Words>, fixed_point<Words>> {
  using length = fixed_point<Words>;
  static constexpr bool commutes = true;
  static constexpr int cost = 6 * Words;
  static constexpr int finite_bits = length::bits - 4;  ///< Finite lengths are within 2 to this power of 0.

  WEFT_HOST_DEVICE WEFT_INLINE static length zero() { return length::shifted(1, finite_bits + 1); }
  WEFT_DEVICE WEFT_INLINE static bool is_finite(const length& x) { return x < length::shifted(1, finite_bits); }
  WEFT_DEVICE WEFT_INLINE static length merge(const length& x, const length& y) { return min_of(x, y); }
  WEFT_DEVICE WEFT_INLINE static length step(const length& s, const length& a, const length& b) {
    return merge(s, a + b);
  }

  template <class Out>
  WEFT_DEVICE static Out leave(const length& s) {
    return is_finite(s) ? s : zero();
  }
};

template <int Words>
struct product_rules<exact_min_plus, fixed_point<Words>, fixed_point<Words>> {
  using result = fixed_point<Words>;

  template <class Out>
  static auto arithmetic(exact_min_plus /*ring*/) {
    return exact_arithmetic<Words>{};
  }
};

// Two words serve nearly every graph, so that product has each policy's kernel. Wider ones run in Thrust.
WEFT_DEFINE(compiled_product<fixed_point<2>, fixed_point<2>, exact_min_plus>)

namespace {

/// How lengths of T are held in fixed point.
template <class T>
struct fixed_format {
  finite_range<T> finite;
  int unit;
  bool least;
};

template <class T>
fixed_format<T> format_of(int unit, bool least) {
  return {least ? finite_range_in<T, min_plus>() : finite_range_in<T, max_plus>(), unit, least};
}

template <class T, int Words>
struct to_fixed {
  fixed_format<T> format;

  WEFT_DEVICE fixed_point<Words> operator()(T weight) const {
    if (weight < format.finite.low || format.finite.high < weight) return exact_arithmetic<Words>::zero();
    const auto length = fixed_point<Words>::of(weight, format.unit);
    return format.least ? length : -length;
  }
};

/// 1 for a distance that is no finite value of Result.
template <class Result, int Words>
struct overflows {
  fixed_format<Result> format;

  WEFT_DEVICE int operator()(const fixed_point<Words>& x) const {
    using length = fixed_point<Words>;
    if (!exact_arithmetic<Words>::is_finite(x)) return 0;
    if constexpr (std::integral<Result>) {
      const length distance = format.least ? x : -x;
      return distance < length::of(format.finite.low, 0) || length::of(format.finite.high, 0) < distance;
    } else {
      return std::abs(x.template rounded<Result>(format.unit)) > format.finite.high;
    }
  }
};

template <class T, class Result, int Words>
struct from_fixed {
  fixed_format<Result> format;

  /// A pair with no path has no edge either, so its `weight` is the user's own spelling of "no path".
  WEFT_DEVICE Result operator()(const fixed_point<Words>& x, T weight) const {
    if (!exact_arithmetic<Words>::is_finite(x)) {
      return keep_infinities<Result>{format.least, !format.least}(weight);
    }
    const fixed_point<Words> distance = format.least ? x : -x;
    if constexpr (std::integral<Result>) {
      return static_cast<Result>(distance.words[0]);
    } else {
      return distance.template rounded<Result>(format.unit);
    }
  }
};

template <int Words, class T, class Result>
exact_verdict close_in_words(call& caller, const matrix_part<T>& weights, const matrix_part<Result>& result, int unit,
                             bool least) {
  using length = fixed_point<Words>;
  using lengths = strided<const length>;
  using exact_algebra = matrix_algebra<choice::library, length, exact_min_plus>;
  const exact_algebra algebra{caller, {}, {exact_arithmetic<Words>::zero(), length{}}};
  const scratch_matrix<length> x(caller, weights.shape);
  algebra.transform(read_only(weights.at), x.at, x.shape, to_fixed<T, Words>{format_of<T>(unit, least)});
  if (const auto node = floyd_warshall<exact_algebra>::run(algebra, x)) return {node, true};

  const auto format = format_of<Result>(unit, least);
  const mapped_access<overflows<Result, Words>, lengths> overflow{list_of(read_only(x.at)), {format}};
  const mapped_access<from_fixed<T, Result, Words>, lengths, strided<const T>> distances{
      list_of(read_only(x.at), read_only(weights.at)), {format}};
  copy_elements<choice::library>(caller, distances, result.at, x.shape);
  return {std::nullopt, survey_of<choice::library>(caller, overflow, x.shape).greatest == 0};
}

}  // namespace

template <class T, class Result>
exact_verdict close_exactly(call& caller, const matrix_part<T>& weights, const matrix_part<Result>& result,
                            bool least) {
  caller.took("exact sums");
  if constexpr (std::integral<T>) {
    return close_in_words<2>(caller, weights, result, 0, least);
  } else {
    const survey<T> found = survey_of<choice::library>(caller, read_only(weights.at), weights.shape);
    const bool all_0 = magnitude_of(found) == 0;
    const int unit = all_0 ? 0 : std::ilogb(found.grain);
    const int weight_bits = all_0 ? 0 : std::ilogb(magnitude_of(found)) + 1 - unit;
    // An improving cycle is gone round up to `widest_squared` times before it is noted. After that, sums may wrap.
    const int bits = weight_bits + bits_for(weights.shape.rows) + bits_for(widest_squared);
    if (bits <= exact_arithmetic<2>::finite_bits) return close_in_words<2>(caller, weights, result, unit, least);
    if constexpr (std::same_as<T, double>) {
      if (bits > exact_arithmetic<5>::finite_bits) {
        return close_in_words<words_for_any_double>(caller, weights, result, unit, least);
      }
    }
    return close_in_words<5>(caller, weights, result, unit, least);  // Floats span 277 bits at most.
  }
}

#define WEFT_CLOSE_EXACTLY(T, Result) \
  template exact_verdict close_exactly(call&, const matrix_part<T>&, const matrix_part<Result>&, bool);
WEFT_CLOSE_EXACTLY(float, float)
WEFT_CLOSE_EXACTLY(double, double)
WEFT_CLOSE_EXACTLY(std::int64_t, std::int64_t)
WEFT_CLOSE_EXACTLY(std::int64_t, std::uint64_t)
WEFT_CLOSE_EXACTLY(std::int64_t, double)
WEFT_CLOSE_EXACTLY(std::uint64_t, std::int64_t)
WEFT_CLOSE_EXACTLY(std::uint64_t, std::uint64_t)
WEFT_CLOSE_EXACTLY(std::uint64_t, double)

}  // namespace weft::detail

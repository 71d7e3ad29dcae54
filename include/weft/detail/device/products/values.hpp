// The one value that an element of a product view has: its type, its arithmetic, and which outputs a job may fill.
#pragma once

#include "weft/detail/device/products/rules.hpp"

namespace weft::detail {

/// Whether the low bits of Ring's integer results follow from the low bits of the operands alone.
template <class Ring>
inline constexpr bool keeps_low_bits = std::same_as<Ring, plus_times>;
template <class Add, class Multiply, class Zero, class One>
inline constexpr bool keeps_low_bits<semiring<Add, Multiply, Zero, One>> =
    std::same_as<typename twin_of<Add>::type, plus> &&
    one_of<typename twin_of<Multiply>::type, plus, minus, multiplies> &&
    std::is_void_v<typename twin_of<Multiply>::argument>;

/// The product of A and B is a sum of integers, which wraps alike at every width.
template <class Ring, class A, class B>
concept wrapping_product =
    keeps_low_bits<Ring> && both_integers<A, B> && std::integral<typename product_rules<Ring, A, B>::result>;

template <class Ring, class A, class B>
constexpr auto default_value() {
  using result = typename product_rules<Ring, A, B>::result;
  if constexpr (wrapping_product<Ring, A, B> && sizeof(result) <= sizeof(std::int64_t)) {
    constexpr bool has_sign = std::is_signed_v<A> || std::is_signed_v<B> || std::is_signed_v<result>;
    return std::type_identity<std::conditional_t<has_sign, std::int64_t, std::uint64_t>>{};
  } else {
    return std::type_identity<computed_t<result>>{};
  }
}

/// The elements of a view that names no type: 64 bits for sums of integers, and float for half types.
template <class Ring, class A, class B>
using default_value_t = typename decltype(default_value<Ring, A, B>())::type;

/// Ring, with its operands converted to double. Otherwise 64-bit integers are summed as such, whatever the output.
template <class Ring>
struct in_double {
  Ring ring;
};

template <class Ring, class A, class B>
struct product_rules<in_double<Ring>, A, B> {
  using rules = product_rules<Ring, double, double>;
  using result = typename rules::result;

  template <class Out>
  static auto arithmetic(const in_double<Ring>& outer) {
    return rules::template arithmetic<Out>(outer.ring);
  }
};

/// Sums the products of 32-bit integers in 64 bits, at one instruction a step.
template <class Held, class Sum>
struct widening_arithmetic : converting<Held, Held, Sum> {
  static constexpr bool commutes = true;
  static constexpr int cost = 4;

  WEFT_DEVICE static Sum zero() { return 0; }
  WEFT_DEVICE WEFT_INLINE static Sum merge(Sum x, Sum y) { return plus{}(x, y); }
  WEFT_DEVICE WEFT_INLINE static Sum step(Sum s, Held a, Held b) { return merge(s, Sum{a} * Sum{b}); }
};

template <class Ring, class A, class B, class Out>
using arithmetic_t = decltype(product_rules<Ring, A, B>::template arithmetic<Out>(std::declval<const Ring&>()));

/// The arithmetic of a view with elements of Value.
template <class A, class B, class Value, class Ring>
auto view_arithmetic(const Ring& ring) {
  using held = std::conditional_t<std::same_as<Value, std::int64_t>, std::int32_t, std::uint32_t>;
  if constexpr (std::same_as<Ring, plus_times> && one_of<Value, std::int64_t, std::uint64_t> && both_integers<A, B>) {
    if constexpr (holds_all_of<held, A> && holds_all_of<held, B>) {
      return widening_arithmetic<held, Value>{};
    } else {
      return product_rules<Ring, A, B>::template arithmetic<Value>(ring);
    }
  } else {
    return product_rules<Ring, A, B>::template arithmetic<Value>(ring);
  }
}

template <class T, bool KeepTop, bool KeepBottom>
void derives_from_keeping_extremes(const keeping_extremes<T, KeepTop, KeepBottom>&);

/// Whether a product job that writes Out gives the view's elements, converted. Otherwise they are stored first.
template <class Ring, class A, class B, class Value, class Out>
constexpr bool converts_in_job() {
  if constexpr (std::same_as<Value, Out>) {
    return true;
  } else if constexpr (!real_number<Value> || !real_number<Out> || std::same_as<Ring, modular>) {
    return false;
  } else if constexpr (wrapping_product<Ring, A, B> && std::integral<Value>) {
    return std::integral<Out> && !one_of<bool, Value, Out> && sizeof(Out) <= sizeof(Value);
  } else {
    using usual = default_value_t<Ring, A, B>;
    using math = arithmetic_t<Ring, A, B, Value>;
    // A plain conversion would make a length of the integer that stands for no path.
    constexpr bool has_infinite_integers =
        std::integral<Value> && requires(const math& m) { derives_from_keeping_extremes(m); };
    constexpr bool is_unrounded = std::same_as<Value, computed_for_t<usual, Value>>;
    return is_unrounded && (has_infinite_integers || std::same_as<math, arithmetic_t<Ring, A, B, Out>>);
  }
}

}  // namespace weft::detail

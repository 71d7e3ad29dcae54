// The type that a reduction or scan accumulates in, and its init and operator in that type.
#pragma once

#include <string>

#include "weft/core/errors.hpp"
#include "weft/detail/device/functor_result.hpp"
#include "weft/detail/device/twins.hpp"

namespace weft::detail {

template <class T, class Init, class Op>
constexpr auto accumulator_for() {
  using twin = twin_of<Op>;
  // A signed init may be negative, so it makes a sum of narrow unsigned values signed.
  using total =
      std::conditional_t<std::integral<T> && sizeof(T) < 8 && std::signed_integral<Init>, std::int64_t, sum_t<T>>;
  using base = wider_t<std::conditional_t<std::same_as<typename twin::type, plus>, total, T>, Init>;
  static_assert(number<Init> || std::is_constructible_v<base, const Init&> ||
                    std::is_constructible_v<typename twin::argument, const Init&>,
                "weft: this init is no value of the elements' type; pass an init before the operator");
  if constexpr (!std::is_void_v<typename twin::argument>) {
    return std::type_identity<wider_t<base, typename twin::argument>>{};
  } else if constexpr (number<base>) {
    return std::type_identity<wider_t<base, result_t<typename twin::type, base, base>>>{};
  } else {
    return std::type_identity<base>{};
  }
}

/// What elements of T are folded in. `init` and the operator's own types may widen it, and never narrow it.
template <class T, class Init, class Op>
using accumulator_t = typename decltype(accumulator_for<T, Init, Op>())::type;

template <class T, class Sum, class Op, class Out>
constexpr auto output_accumulator_for() {
  if constexpr (std::integral<Sum> && std::same_as<Op, plus> && std::same_as<T, Out> && !std::same_as<T, bool>) {
    return std::type_identity<T>{};  // Integer sums wrap, so this type gives the same bits as a wider one.
  } else if constexpr (!number<Sum> || (std::integral<Sum> && !std::integral<Out> && !std::same_as<Op, multiplies>)) {
    return std::type_identity<Sum>{};  // A floating type would round what integers keep exact.
  } else {
    return std::type_identity<wider_t<Sum, Out>>{};
  }
}

/// The accumulator when the results go to an output of Out, which may widen it too.
template <class T, class Init, class Op, class Out>
using output_accumulator_t =
    typename decltype(output_accumulator_for<T, accumulator_t<T, Init, Op>, typename twin_of<Op>::type, Out>())::type;

/// `init` as a Sum. Throws value_error if it would wrap, and so win or lose comparisons that it should not.
template <class Sum, class Op, class Init>
Sum initial_value(const char* call, const Init& init) {
  using op = typename twin_of<Op>::type;
  if constexpr (both_integers<Sum, Init> && (std::same_as<op, minimum> || std::same_as<op, maximum>)) {
    if (std::cmp_not_equal(+init, +static_cast<Sum>(init))) {
      throw value_error(std::string(call) + ": no integer type holds both the elements and an init of " +
                        std::to_string(init));
    }
  }
  return convert<Sum>(init);
}

/// Weft's own functor for Op, which must be able to fold values of Sum.
template <class Sum, class Op>
auto fold_operator(const Op& op) {
  static_assert(std::is_constructible_v<Sum, result_t<decltype(named(op)), Sum, Sum>>,
                "weft: the operator of a reduce or scan must take two accumulated values and return one");
  return named(op);
}

}  // namespace weft::detail

// Which type a product has, and which arithmetic computes it, for a semiring and three element types.
#pragma once

#include "weft/detail/device/functor_result.hpp"
#include "weft/detail/device/products/path_semirings.hpp"

namespace weft::detail {

/// The type to compute a Result in when it is stored as Out: a wider output widens it, and a narrower one does not.
template <class Result, class Out>
constexpr auto computed_for() {
  using base = computed_t<Result>;
  constexpr bool integers_fit =
      !std::integral<base> || sizeof(base) < sizeof(Out) || (floating<Out> && sizeof(base) < 8);
  if constexpr (number<base> && number<Out> && integers_fit) {
    return std::type_identity<wider_t<base, Out>>{};
  } else {
    return std::type_identity<base>{};
  }
}

template <class Result, class Out>
using computed_for_t = typename decltype(computed_for<Result, Out>())::type;

/// `result` is the element type of the product. `arithmetic<Out>(ring)` computes it for an output of Out.
template <class Ring, class A, class B>
struct product_rules {
  static_assert(never<Ring>, "weft: this needs a semiring or a metric; write weft::semiring{add, multiply, zero}");
};

template <class A, class B>
struct product_rules<plus_times, A, B> {
  using result = result_t<multiplies, A, B>;

  template <class Out>
  static auto arithmetic(plus_times /*ring*/) {
    using sum = computed_for_t<result, Out>;
    if constexpr (number<A> && number<B>) {
      return ordinary_arithmetic<sum, sum, sum>{};
    } else {
      return ordinary_arithmetic<A, B, sum>{};
    }
  }
};

template <class Ring, class A, class B>
  requires one_of<Ring, min_plus, max_plus, max_min, or_and, log_plus>
struct product_rules<Ring, A, B> {
  static_assert(real_number<A> && real_number<B>, "weft: this semiring needs integer or floating elements");
  using result = element_of<A, B>;
  static_assert(!std::same_as<Ring, log_plus> || floating<result>, "weft: log_plus needs floating elements");

  template <class Out>
  static auto arithmetic(Ring /*ring*/) {
    using sum = computed_for_t<result, Out>;
    if constexpr (std::same_as<Ring, or_and>) {
      return boolean_arithmetic{};
    } else if constexpr (std::same_as<Ring, log_plus>) {
      return log_arithmetic<sum>{};
    } else if constexpr (std::same_as<Ring, max_min>) {
      return bottleneck_arithmetic<sum>{};
    } else {
      return tropical_arithmetic<sum, std::same_as<Ring, min_plus>>{};
    }
  }
};

template <bool Least, class A, class B>
struct product_rules<extreme_times<Least>, A, B> {
  using result = element_of<A, B>;

  template <class Out>
  static auto arithmetic(extreme_times<Least> /*ring*/) {
    return extreme_times_arithmetic<computed_for_t<result, Out>, Least>{};
  }
};

template <class A, class B>
struct product_rules<modular, A, B> {
  static_assert(both_integers<A, B>, "weft: modular needs integer elements");
  using result = element_of<A, B>;

  template <class Out>
  static auto arithmetic(modular ring) {
    // require_suitable() has seen that the residues fit in Out. An unsigned int can hold those of 2^32 itself.
    if constexpr (sizeof(Out) < 4 || std::same_as<Out, std::int32_t>) {
      return modular_arithmetic<std::uint32_t, std::uint64_t>(ring.modulus());
    } else {
      return modular_arithmetic<std::uint64_t, __uint128_t>(ring.modulus());
    }
  }
};

template <class Add, class Multiply, class Zero, class One, class A, class B>
struct product_rules<semiring<Add, Multiply, Zero, One>, A, B> {
  using multiply = decltype(named_for<A, B>(std::declval<Multiply>()));
  using term = result_t<multiply, A, B>;
  using result = wider_t<term, Zero>;

  template <class Out>
  static auto arithmetic(const semiring<Add, Multiply, Zero, One>& ring) {
    using sum = computed_for_t<result, Out>;
    using add = decltype(named(ring.add));
    static_assert(std::is_constructible_v<sum, result_t<add, sum, sum>>, "weft: a semiring's add must return its type");
    // Operands are widened before they are multiplied, unless the functor would not take them so.
    constexpr bool widen = !std::same_as<sum, term> && real_number<A> && real_number<B> && real_number<sum> &&
                           std::same_as<typename twin_of<Multiply>::type, multiply> &&
                           std::is_invocable_v<callee_t<multiply>, sum, sum>;
    using left = std::conditional_t<widen, wider_t<computed_t<A>, sum>, A>;
    using right = std::conditional_t<widen, wider_t<computed_t<B>, sum>, B>;
    return functor_arithmetic<left, right, sum, add, multiply>{
        {}, convert<sum>(ring.zero), named(ring.add), named_for<A, B>(ring.multiply)};
  }
};

/// Floats need no translation, since their infinity absorbs and their sums do not wrap.
template <class Add, class Multiply, class Zero, class One, class A, class B>
  requires(spells_named_ring<semiring<Add, Multiply, Zero, One>, A, B> && (std::integral<A> || std::integral<B>))
struct product_rules<semiring<Add, Multiply, Zero, One>, A, B> {
  using ring_type = semiring<Add, Multiply, Zero, One>;
  using named_ring = named_ring_t<ring_type>;
  using element = element_of<A, B>;
  using term = result_t<decltype(named_for<A, B>(std::declval<Multiply>())), A, B>;
  // As in min_plus, sums with an infinity among them keep the elements' type, where C++ would promote small integers.
  static constexpr bool keeps_type = best_path_by<ring_type, plus> &&
                                     std::is_void_v<typename twin_of<Multiply>::argument> &&
                                     (prefers_least<ring_type> || !std::is_unsigned_v<element>);
  using result = wider_t<std::conditional_t<keeps_type, element, element_of<term, element>>, Zero>;

  template <class Out>
  static auto arithmetic(const ring_type& ring) {
    using named = decltype(product_rules<named_ring, result, result>::template arithmetic<Out>(named_ring{}));
    return translating_arithmetic<named, prefers_least<ring_type>>{{},
                                                                   stated_zero_of<typename named::sum, element>(ring)};
  }
};

}  // namespace weft::detail

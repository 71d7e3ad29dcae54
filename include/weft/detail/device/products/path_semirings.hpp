// Semirings that keep the best path, whether they are named or are spelled out as a `semiring{...}`.
//
// `semiring{minimum{}, std::plus{}, zero}` is min_plus with the user's own value for "no path". So its operands are
// translated as they come in, min_plus does the work, and the results are translated back.
#pragma once

#include "weft/core/semirings.hpp"
#include "weft/detail/device/products/arithmetic.hpp"
#include "weft/detail/device/twins.hpp"

namespace weft::detail {

/// The least or the greatest product: to `multiplies` what min_plus and max_plus are to `plus`.
template <bool Least>
struct extreme_times : semiring_tag {};

template <class Add, class Multiply>
struct operations {
  using add = Add;
  using multiply = Multiply;
};

/// A semiring's two operations as Weft's own functors, where it has them.
template <class Ring>
struct operations_of : operations<void, void> {};
template <>
struct operations_of<min_plus> : operations<minimum, plus> {};
template <>
struct operations_of<max_plus> : operations<maximum, plus> {};
template <>
struct operations_of<max_min> : operations<maximum, minimum> {};
template <bool Least>
struct operations_of<extreme_times<Least>> : operations<std::conditional_t<Least, minimum, maximum>, multiplies> {};
template <class Add, class Multiply, class Zero, class One>
struct operations_of<semiring<Add, Multiply, Zero, One>>
    : operations<typename twin_of<Add>::type, typename twin_of<Multiply>::type> {};

/// Whether Ring keeps the least or the greatest of paths whose edges are joined by one of Joins.
template <class Ring, class... Joins>
concept best_path_by = one_of<typename operations_of<Ring>::add, minimum, maximum> &&
                       one_of<typename operations_of<Ring>::multiply, Joins...>;

template <class Ring>
inline constexpr bool prefers_least = std::same_as<typename operations_of<Ring>::add, minimum>;

/// The named semiring that has the operations of Ring, which is a best_path_by plus or multiplies.
template <class Ring>
using named_ring_t =
    std::conditional_t<best_path_by<Ring, plus>, std::conditional_t<prefers_least<Ring>, min_plus, max_plus>,
                       extreme_times<prefers_least<Ring>>>;

/// Whether the largest integer stands for an infinity in Ring, and whether the lowest signed one does.
template <class Ring>
inline constexpr bool has_infinite_top = one_of<Ring, min_plus, max_min, extreme_times<true>>;
template <class Ring>
inline constexpr bool has_infinite_bottom = one_of<Ring, max_plus, max_min, extreme_times<false>>;
template <class Ring>
inline constexpr bool has_infinities = has_infinite_top<Ring> || has_infinite_bottom<Ring>;

/// The arithmetic of extreme_times: "no path" absorbs even 0, and integer products saturate.
template <class T, bool Least>
struct extreme_times_arithmetic : keeping_extremes<T, Least, !Least> {
  static constexpr int cost = sizeof(T) == 8 ? 16 : 8;

  WEFT_DEVICE static T zero() { return Least ? top<T>() : bottom<T>(); }
  WEFT_DEVICE WEFT_INLINE static T merge(T x, T y) { return extreme<Least>{}(x, y); }
  WEFT_DEVICE WEFT_INLINE static T step(T s, T a, T b) {
    return a == zero() || b == zero() ? s : merge(s, product(a, b));
  }

 private:
  WEFT_DEVICE WEFT_INLINE static T product(T a, T b) {
    if constexpr (std::integral<T>) {
      using widest = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
      using wide = std::conditional_t<sizeof(T) == 8, widest, sum_t<T>>;
      return static_cast<T>(max_of<wide>(smallest<T>, min_of<wide>(largest<T>, wide{a} * wide{b})));
    } else {
      return a * b;
    }
  }
};

/// The zero of a `semiring{...}` as a T, and the translation between it and the infinity of the named semiring.
template <class T, bool Least>
struct stated_zero {
  T value;

  WEFT_HOST_DEVICE bool is_infinite() const {
    if constexpr (std::signed_integral<T> && !Least) {
      return value <= -largest<T>;
    } else {
      return value == (Least ? top<T>() : bottom<T>());
    }
  }

  /// The 0 of `semiring{maximum{}, std::plus{}, 0}` is a length like any other, and only a floor for the results.
  WEFT_HOST_DEVICE bool means_no_path() const { return value != T{0} && (T{0} < value) == Least; }

  /// Whether `x` is this zero or worse, and so no path.
  WEFT_HOST_DEVICE WEFT_INLINE bool absorbs(T x) const { return means_no_path() && (Least ? x >= value : x <= value); }

  template <class X>
  WEFT_DEVICE WEFT_INLINE T enter(const X& x) const {
    const T held = is_infinite() ? convert_extremes<T, Least, !Least>(x) : convert_extremes<T, false, false>(x);
    return absorbs(held) ? (Least ? top<T>() : bottom<T>()) : held;
  }

  template <class Out>
  WEFT_DEVICE WEFT_INLINE Out leave(T s) const {
    return convert_extremes<Out, Least, !Least>(extreme<Least>{}(s, value));
  }

  /// The same zero for values of another type. An infinity stays one.
  template <class Other>
  stated_zero<Other, Least> as() const {
    return {convert_extremes<Other, Least, !Least>(value)};
  }
};

/// The zero of `ring` for operands of Element that are computed as T. It is an infinity if it is one beside Element.
template <class T, class Element, class Ring>
stated_zero<T, prefers_least<Ring>> stated_zero_of(const Ring& ring) {
  using stated = computed_t<wider_t<Element, decltype(ring.zero)>>;
  return stated_zero<stated, prefers_least<Ring>>{convert_extremes<stated, false, false>(ring.zero)}.template as<T>();
}

/// The arithmetic Named, for operands and results in which a stated zero takes the place of its infinity.
template <class Named, bool Least>
struct translating_arithmetic : Named {
  using sum = typename Named::sum;
  static constexpr bool enters_unchanged = false;

  stated_zero<sum, Least> stated;

  template <class Held, class X>
  WEFT_DEVICE WEFT_INLINE Held enter(const X& x) const {
    return stated.enter(x);
  }
  template <class Out>
  WEFT_DEVICE WEFT_INLINE Out leave(sum s) const {
    return stated.template leave<Out>(s);
  }
};

template <class... Ts>
concept machine_numbers = ((real_number<Ts> && sizeof(Ts) <= 8) && ...);

/// Whether Ring is a `semiring{...}` that a named semiring can stand in for, on operands of A and B.
template <class Ring, class A, class B>
concept spells_named_ring = machine_numbers<A, B, decltype(Ring::zero)> &&
                            (best_path_by<Ring, plus> || (best_path_by<Ring, multiplies> && both_integers<A, B>));

}  // namespace weft::detail

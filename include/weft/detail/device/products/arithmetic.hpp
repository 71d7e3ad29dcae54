// How each semiring computes: the one definition that every product path shares.
//
// An arithmetic has the types `left` and `right`, in which operands are held, and `sum`, in which results grow:
//   enter<Held>(x)      an operand's element as it is held
//   zero()              the sum of nothing
//   step(sum, a, b)     the sum with one more product
//   merge(x, y)         the sums of two neighbouring ranges of k, x first
//   leave<Out>(sum)     the sum as it is stored
//   resume(c)           a stored value as a sum
// `cost` is about how many float multiply-adds a step takes as long as, and `commutes` whether sums may be merged out
// of order. It may also say that it `adds_floats`, whose rounding can be compensated, or that an operand `annihilates`
// (adds nothing, whatever it is multiplied by), and may name a `shortcut`: a quicker arithmetic that is right when
// every operand passes its `watch`.
#pragma once

#include "weft/core/functors.hpp"
#include "weft/detail/device/twins.hpp"

namespace weft::detail {

/// For arithmetics whose values go in and out by plain conversion.
template <class Left, class Right, class Sum>
struct converting {
  using left = Left;
  using right = Right;
  using sum = Sum;
  static constexpr bool enters_unchanged = true;

  template <class Held, class X>
  WEFT_DEVICE static Held enter(const X& x) {
    return convert<Held>(x);
  }
  template <class Out>
  WEFT_DEVICE static Out leave(const Sum& s) {
    return convert<Out>(s);
  }
  template <class Out>
  WEFT_DEVICE static Sum resume(const Out& c) {
    return convert<Sum>(c);
  }
};

template <class Left, class Right, class Sum>
struct ordinary_arithmetic : converting<Left, Right, Sum> {
  static constexpr bool adds_floats = std::same_as<Left, float> && std::same_as<Sum, float>;
  static constexpr bool commutes = number<Sum>;
  static constexpr int cost = std::same_as<Sum, float> ? 1 : (std::integral<Sum> && sizeof(Sum) == 8 ? 8 : 2);

  WEFT_DEVICE static Sum zero() { return Sum{}; }
  WEFT_DEVICE static Sum merge(const Sum& x, const Sum& y) { return convert<Sum>(plus{}(x, y)); }

  WEFT_DEVICE WEFT_INLINE static Sum step(const Sum& s, const Left& a, const Right& b) {
    if constexpr (complex_like<Left> && complex_like<Right>) {
      // As BLAS does it, without operator*'s recovery of infinities.
      return {s.real() + a.real() * b.real() - a.imag() * b.imag(),
              s.imag() + a.real() * b.imag() + a.imag() * b.real()};
    } else {
      return merge(s, convert<Sum>(multiplies{}(a, b)));
    }
  }

  WEFT_DEVICE static bool annihilates(const Left& a)
    requires std::integral<Sum>
  {
    return a == 0;
  }
};

/// convert() for the semirings whose extreme integers stand for infinities, which must stay so in another type.
template <class To, bool KeepTop, bool KeepBottom, class From>
WEFT_HOST_DEVICE WEFT_INLINE To convert_extremes(const From& x) {
  if constexpr (std::integral<From> && !std::same_as<From, To> && !std::same_as<From, bool> && real_number<To>) {
    if (KeepTop && x == largest<From>) return top<To>();
    if (KeepBottom && std::is_signed_v<From> && x == smallest<From>) return bottom<To>();
    if constexpr (KeepBottom && !KeepTop && std::is_signed_v<From>) {
      if (x == -largest<From>)
        return std::integral<To> && std::is_signed_v<To> ? convert<To>(-top<To>()) : bottom<To>();
    }
    if constexpr (std::integral<To> && !std::same_as<To, bool>) {
      if (std::cmp_greater(+x, +largest<To>)) return largest<To>;
      if (std::cmp_less(+x, +smallest<To>)) return smallest<To>;
    }
  }
  return convert<To>(x);
}

template <class T, bool KeepTop, bool KeepBottom>
struct keeping_extremes : converting<T, T, T> {
  static constexpr bool commutes = true;

  template <class Held, class X>
  WEFT_DEVICE static Held enter(const X& x) {
    return convert_extremes<Held, KeepTop, KeepBottom>(x);
  }
  template <class Out>
  WEFT_DEVICE static Out leave(const T& s) {
    return convert_extremes<Out, KeepTop, KeepBottom>(s);
  }
  template <class Out>
  WEFT_DEVICE static T resume(const Out& c) {
    return convert_extremes<T, KeepTop, KeepBottom>(c);
  }
};

/// Tropical integers with no test for infinity or overflow. "No path" enters as a value so far out that sums with it
/// stay apart from finite ones, and so near that they do not wrap. That holds while finite values are within `reach`.
template <class T, bool Least>
struct headroom_arithmetic {
  using left = T;
  using right = T;
  using sum = T;
  static constexpr bool enters_unchanged = false;
  static constexpr T no_path = Least ? largest<T> : smallest<T>;
  static constexpr T far = (Least ? 1 : -1) * (largest<T> / 2);
  static constexpr T reach = largest<T> / 8;

  /// The range of the finite values seen. Adding or taking 1 wraps "no path" to the end that is not being tracked.
  struct watch {
    T low = 0;
    T high = 0;

    WEFT_DEVICE WEFT_INLINE void see(T x) {
      low = min_of<T>(low, Least ? x : minus{}(x, T{1}));
      high = max_of<T>(high, Least ? plus{}(x, T{1}) : x);
    }
    WEFT_DEVICE bool passed() const { return low >= -reach && high <= reach; }
  };

  WEFT_DEVICE WEFT_INLINE static T admit(T x) { return Least ? min_of(x, T{far}) : max_of(x, T{far}); }
  WEFT_DEVICE static T zero() { return far; }
  WEFT_DEVICE static T restore(T s) { return (Least ? s > 2 * reach : s < -2 * reach) ? no_path : s; }

  WEFT_DEVICE WEFT_INLINE static T step(T s, T a, T b) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) return Least ? __viaddmin_s32(a, b, s) : __viaddmax_s32(a, b, s);
#endif
    return extreme<Least>{}(s, plus{}(a, b));
  }
};

template <class T, bool Least>
struct tropical_arithmetic : keeping_extremes<T, Least, !Least> {
  static constexpr bool has_headroom = std::signed_integral<T> && sizeof(T) >= 4;
  static constexpr int cost = std::integral<T> && !has_headroom ? 8 : 2;
  using shortcut = std::conditional_t<has_headroom, headroom_arithmetic<T, Least>, void>;

  WEFT_DEVICE static T zero() { return Least ? top<T>() : bottom<T>(); }
  WEFT_DEVICE WEFT_INLINE static T merge(T x, T y) { return extreme<Least>{}(x, y); }
  WEFT_DEVICE WEFT_INLINE static T step(T s, T a, T b) { return merge(s, along(a, b)); }

  WEFT_DEVICE static bool annihilates(T a)
    requires(std::integral<T> && (Least || std::is_signed_v<T>))
  {
    return a == zero();
  }

 private:
  /// The length of a path of two parts.
  WEFT_DEVICE WEFT_INLINE static T along(T a, T b) {
    if constexpr (std::integral<T>) {
      if (Least && max_of(a, b) == largest<T>) return largest<T>;
      if constexpr (std::is_signed_v<T>) {
        if (!Least && min_of(a, b) <= -largest<T>) return min_of(a, b);
        if (b < 0) return a < smallest<T> - b ? smallest<T> : static_cast<T>(a + b);
      }
      return a > largest<T> - b ? largest<T> : static_cast<T>(a + b);
    } else {
      return a + b;
    }
  }
};

template <class T>
struct bottleneck_arithmetic : keeping_extremes<T, true, true> {
  static constexpr int cost = 2;

  WEFT_DEVICE static T zero() { return bottom<T>(); }
  WEFT_DEVICE WEFT_INLINE static T merge(T x, T y) { return maximum{}(x, y); }
  WEFT_DEVICE WEFT_INLINE static T step(T s, T a, T b) { return merge(s, minimum{}(a, b)); }

  WEFT_DEVICE static bool annihilates(T a)
    requires std::integral<T>
  {
    return a == zero();
  }
};

/// Holds 0 or 1 in a full word, so that a step is one instruction.
struct boolean_arithmetic : converting<unsigned, unsigned, unsigned> {
  static constexpr bool enters_unchanged = false;
  static constexpr bool commutes = true;
  static constexpr int cost = 2;

  template <class Held, class X>
  WEFT_DEVICE static Held enter(const X& x) {
    return resume(x);
  }
  template <class Out>
  WEFT_DEVICE static unsigned resume(const Out& c) {
    return convert<bool>(c) ? 1 : 0;
  }

  WEFT_DEVICE static unsigned zero() { return 0; }
  WEFT_DEVICE static unsigned merge(unsigned x, unsigned y) { return x | y; }
  WEFT_DEVICE static unsigned step(unsigned s, unsigned a, unsigned b) { return s | (a & b); }
  WEFT_DEVICE static bool annihilates(unsigned a) { return a == 0; }
};

/// A sum is log(scaled) + peak, which takes one exponential a step and does not lose small terms to a large total.
template <class T>
struct log_arithmetic : converting<T, T, T> {
  struct sum {
    T peak;
    T scaled;
  };
  static constexpr bool commutes = true;
  static constexpr int cost = 20;

  WEFT_DEVICE static sum zero() { return {bottom<T>(), 0}; }
  WEFT_DEVICE static sum step(sum s, T a, T b) { return merge(s, {a + b, 1}); }

  WEFT_DEVICE static sum merge(sum x, sum y) {
    const sum high = y.peak > x.peak ? y : x;
    const sum low = y.peak > x.peak ? x : y;
    // Equal infinities have no difference. A NaN peak makes `scaled` NaN.
    const T ratio = low.peak == high.peak ? T{1} : std::exp(low.peak - high.peak);
    return {high.peak, high.scaled + low.scaled * ratio};
  }

  template <class Out>
  WEFT_DEVICE static Out leave(sum s) {
    return convert<Out>(s.peak + std::log(s.scaled));
  }
  template <class Out>
  WEFT_DEVICE static sum resume(const Out& c) {
    return {convert<T>(c), 1};
  }
};

/// Sums products of residues at twice their width, and divides only at the end.
template <class Residue, class Wide>
struct modular_arithmetic {
  using left = Residue;
  using right = Residue;
  using sum = Wide;
  static constexpr bool enters_unchanged = false;
  static constexpr bool commutes = true;
  static constexpr int cost = 5 * static_cast<int>(sizeof(Residue));

  Residue modulus;
  Residue carry;  ///< What overflowing Wide loses, modulo `modulus`.

  explicit modular_arithmetic(std::uint64_t m)
      : modulus(static_cast<Residue>(m)), carry(static_cast<Residue>((Wide{0} - m) % m)) {}

  template <class Held, class X>
  WEFT_DEVICE Held enter(const X& x) const {
    using bits = std::conditional_t<(sizeof(X) > sizeof(Residue)), std::uint64_t, Residue>;
    if constexpr (std::is_signed_v<X>) {
      if (x < 0) return static_cast<Held>(modulus - 1 - static_cast<bits>(~x) % modulus);
    }
    return static_cast<Held>(static_cast<bits>(x) % modulus);
  }
  template <class Out>
  WEFT_DEVICE Out leave(Wide s) const {
    return static_cast<Out>(s % modulus);
  }
  template <class Out>
  WEFT_DEVICE Wide resume(const Out& c) const {
    return enter<Residue>(c);
  }

  WEFT_DEVICE static Wide zero() { return 0; }
  WEFT_DEVICE static bool annihilates(Residue a) { return a == 0; }

  WEFT_DEVICE Wide step(Wide s, Residue a, Residue b) const {
    const Wide total = s + Wide{a} * b;
    return total < s ? total + carry : total;  // What wrapped is less than a product, so this cannot wrap again.
  }

  WEFT_DEVICE Wide merge(Wide x, Wide y) const {
    const Wide total = x + y;
    return total < x ? step(total, carry, 1) : total;
  }
};

/// A user's two functors.
template <class Left, class Right, class Sum, class Add, class Multiply>
struct functor_arithmetic : converting<Left, Right, Sum> {
  static constexpr bool commutes = detail::commutes<Add, Sum>;
  static constexpr int cost = real_number<Sum> ? 2 : 4;

  Sum nothing;
  Add add;
  Multiply multiply;

  WEFT_DEVICE Sum zero() const { return nothing; }
  WEFT_DEVICE WEFT_INLINE Sum merge(const Sum& x, const Sum& y) const { return convert<Sum>(add(x, y)); }
  WEFT_DEVICE WEFT_INLINE Sum step(const Sum& s, const Left& a, const Right& b) const {
    return merge(s, convert<Sum>(multiply(a, b)));
  }
};

}  // namespace weft::detail

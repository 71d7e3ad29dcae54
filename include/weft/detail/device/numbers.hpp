// Element types: how they widen, how they convert, and their infinities.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "weft/core/config.hpp"

namespace weft::detail {

template <class T, class... Named>
concept one_of = (std::same_as<T, Named> || ...);

template <class T>
concept half_like = std::same_as<T, __half> || std::same_as<T, __nv_bfloat16>;

template <class T>
concept floating = std::floating_point<T> || half_like<T>;

template <class T>
concept real_number = std::integral<T> || floating<T>;

/// cuda::std::complex, known by its members because its header takes seconds to include.
template <class T>
concept complex_like = requires(const T z) {
  { z.real() } -> std::same_as<typename T::value_type>;
  { z.imag() } -> std::same_as<typename T::value_type>;
};

template <class T>
concept number = real_number<T> || complex_like<T>;

/// Half types are computed in float.
template <class T>
using computed_t = std::conditional_t<half_like<T>, float, T>;

/// What a sum of T is held in: 64 bits for integers, float for half types.
template <class T>
using sum_t =
    std::conditional_t<std::integral<T>,
                       std::conditional_t<std::is_unsigned_v<T> && !std::same_as<T, bool>, std::uint64_t, std::int64_t>,
                       computed_t<T>>;

template <class Wide, class Narrow>
concept holds_all_of = std::numeric_limits<Wide>::digits >= std::numeric_limits<Narrow>::digits &&
                       (std::is_signed_v<Wide> || !std::is_signed_v<Narrow>);

template <class Complex, class Part>
struct with_parts;
template <template <class> class Complex, class Old, class Part>
struct with_parts<Complex<Old>, Part> : std::type_identity<Complex<Part>> {};

template <class Base, class Other>
constexpr auto widen();

/// The type for values of Base that Other may widen and never narrows.
template <class Base, class Other>
using wider_t = typename decltype(widen<Base, Other>())::type;

template <class Base, class Other>
constexpr auto widen() {
  using std::conditional_t;
  using std::type_identity;
  if constexpr (std::same_as<Base, Other>) {
    return type_identity<Base>{};
  } else if constexpr (std::integral<Base> && std::integral<Other>) {
    using both = conditional_t<holds_all_of<Other, Base> && sizeof(Other) < 8, Other,
                               conditional_t<holds_all_of<Other, Base>, sum_t<Other>, std::int64_t>>;
    return type_identity<conditional_t<holds_all_of<Base, Other> || sizeof(Base) == 8, Base, both>>{};
  } else if constexpr (floating<Base> && floating<Other>) {
    return type_identity<std::common_type_t<computed_t<Base>, computed_t<Other>>>{};
  } else if constexpr (std::integral<Base> && floating<Other>) {
    return type_identity<conditional_t<sizeof(Base) <= 2, computed_t<Other>, double>>{};
  } else if constexpr (complex_like<Base> && complex_like<Other>) {
    return widen<Base, typename Other::value_type>();
  } else if constexpr (complex_like<Base> && real_number<Other>) {
    return with_parts<Base, wider_t<typename Base::value_type, Other>>{};
  } else if constexpr (real_number<Base> && complex_like<Other>) {
    return with_parts<Other, wider_t<Base, typename Other::value_type>>{};
  } else {
    return type_identity<conditional_t<!number<Other> && std::is_constructible_v<Other, Base>, Other, Base>>{};
  }
}

/// The type that holds two elements, in whichever order they come.
template <class A, class B>
using element_of = std::conditional_t<floating<B>, wider_t<B, A>, wider_t<A, B>>;

template <class T>
inline constexpr T largest = std::numeric_limits<T>::max();
template <class T>
inline constexpr T smallest = std::numeric_limits<T>::lowest();

/// static_cast with no undefined case: a floating value saturates in an integer, and NaN gives 0.
template <class To, class From>
WEFT_HOST_DEVICE WEFT_INLINE To convert(const From& x) {
  if constexpr (std::same_as<To, From>) {
    return x;
  } else if constexpr (half_like<From>) {
    return convert<To>(static_cast<float>(x));
  } else if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
    if (x >= static_cast<From>(largest<To>)) return largest<To>;
    if (x <= static_cast<From>(smallest<To>)) return smallest<To>;
    return x == x ? static_cast<To>(x) : To{0};  // NOLINT(misc-redundant-expression)
  } else if constexpr (half_like<To> && std::integral<From>) {
    return static_cast<To>(static_cast<double>(x));
  } else if constexpr (complex_like<To> && real_number<From>) {
    return To(convert<typename To::value_type>(x));
  } else {
    static_assert(!std::is_aggregate_v<To> || std::is_convertible_v<From, To>,
                  "weft: this would set only a struct's first member; make the struct with views::transform");
    return static_cast<To>(x);
  }
}

/// How far apart two integers are, which always fits.
template <std::integral T>
WEFT_HOST_DEVICE WEFT_INLINE std::uint64_t distance_between(T x, T y) {
  return static_cast<std::uint64_t>(max_of(x, y)) - static_cast<std::uint64_t>(min_of(x, y));
}

/// `x - y`, rounded once. A double cannot tell neighbouring 64-bit integers apart, but holds their difference.
template <std::integral T>
WEFT_HOST_DEVICE WEFT_INLINE double real_difference(T x, T y) {
  const auto size = static_cast<double>(distance_between(x, y));
  return x < y ? -size : size;
}

template <class T>
WEFT_HOST_DEVICE constexpr bool is_nan(const T& x) {
  if constexpr (floating<T>) {
    return static_cast<computed_t<T>>(x) != static_cast<computed_t<T>>(x);  // NOLINT(misc-redundant-expression)
  } else {
    return false;
  }
}

template <real_number T>
constexpr T make_infinity() {
  if constexpr (std::same_as<T, __half>) {
    return __half_raw{0x7c00};
  } else if constexpr (std::same_as<T, __nv_bfloat16>) {
    return __nv_bfloat16_raw{0x7f80};
  } else if constexpr (std::floating_point<T>) {
    return std::numeric_limits<T>::infinity();
  } else {
    return largest<T>;
  }
}

template <class T>
inline constexpr T infinite = make_infinity<T>();

/// The value that no other exceeds. Device code cannot read `infinite<T>` itself for a half type.
template <class T>
WEFT_HOST_DEVICE T top() {
  return convert<T>(computed_t<T>{infinite<computed_t<T>>});
}

/// The value that exceeds no other.
template <class T>
WEFT_HOST_DEVICE T bottom() {
  if constexpr (floating<T>) {
    return convert<T>(-top<computed_t<T>>());
  } else {
    return smallest<T>;
  }
}

}  // namespace weft::detail

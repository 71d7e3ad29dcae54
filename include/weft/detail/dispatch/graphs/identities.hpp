// Each semiring's zero and one, as elements that the host can hold.
#pragma once

#include <concepts>
#include <type_traits>

#include "weft/core/numbers.hpp"
#include "weft/core/semirings.hpp"
#include "weft/detail/device/products/path_semirings.hpp"

namespace weft::detail {

/// Whether Ring is a `semiring{add, multiply, zero[, one]}`.
template <class Ring>
inline constexpr bool is_from_functors = false;
template <class Add, class Multiply, class Zero, class One>
inline constexpr bool is_from_functors<semiring<Add, Multiply, Zero, One>> = true;

template <class T>
struct identities {
  T zero;  ///< Of addition: no path.
  T one;   ///< Of multiplication: the path of no steps.
};

template <class T, class Ring>
T zero_of([[maybe_unused]] const Ring& ring) {
  if constexpr (is_from_functors<Ring>) {
    return convert<T>(ring.zero);
  } else if constexpr (one_of<Ring, min_plus, extreme_times<true>>) {
    return top<T>();
  } else if constexpr (one_of<Ring, max_plus, log_plus, max_min, extreme_times<false>>) {
    return bottom<T>();
  } else {
    return T{};
  }
}

template <class T, class Ring>
T one_in([[maybe_unused]] const Ring& ring) {
  if constexpr (is_from_functors<Ring>) {
    constexpr bool has_one = !std::same_as<decltype(ring.one), no_one>;
    if constexpr (!has_one && best_path_by<Ring, plus> && real_number<T>) {
      return T{0};
    } else {
      static_assert(has_one, "weft: this needs the semiring's one; write semiring{add, multiply, zero, one}");
      return convert<T>(ring.one);
    }
  } else if constexpr (one_of<Ring, min_plus, max_plus, log_plus>) {
    static_assert(one_of<Ring, min_plus> || std::is_signed_v<T>,
                  "weft: max_plus needs signed elements here, to tell no path from one of length 0");
    return T{0};
  } else if constexpr (best_path_by<Ring, multiplies>) {
    return T{1};
  } else if constexpr (one_of<Ring, max_min>) {
    return top<T>();
  } else if constexpr (one_of<Ring, modular>) {
    return static_cast<T>(1 % ring.modulus());
  } else {
    static_assert(one_of<Ring, plus_times, or_and> && (number<T> || std::is_convertible_v<int, T>),
                  "weft: the one of this product is not known; pass semiring{add, multiply, zero, one}");
    return convert<T>(1);
  }
}

template <class T, class Ring>
identities<T> identities_of(const Ring& ring) {
  return {zero_of<T>(ring), one_in<T>(ring)};
}

}  // namespace weft::detail

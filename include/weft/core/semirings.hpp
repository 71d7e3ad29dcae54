// The semirings that a product can be taken over. detail/device/products/arithmetic.hpp says how each one computes.
#pragma once

#include "weft/detail/device/std.hpp"

namespace weft {
namespace detail {

struct semiring_tag {};
struct no_one {};
[[noreturn]] void throw_bad_modulus(std::int64_t modulus);

}  // namespace detail

template <class S>
concept semiring_like = std::is_base_of_v<detail::semiring_tag, S>;

/// The ordinary product. Integers wrap.
struct plus_times : detail::semiring_tag {};

/// Shortest paths. `infinity<T>` means no path and absorbs; other integer sums saturate.
struct min_plus : detail::semiring_tag {};

/// Longest paths. Minus infinity means no path: for signed integers, the lowest one or `-infinity<T>`.
struct max_plus : detail::semiring_tag {};

/// Widest paths.
struct max_min : detail::semiring_tag {};

/// Reachability. Any value but 0 is true, and the result is 0 or 1.
struct or_and : detail::semiring_tag {};

/// Log-sum-exp and +: the ordinary product of values held as their logarithms.
struct log_plus : detail::semiring_tag {};

/// The ordinary product of integers modulo `m`, with results in [0, m).
class modular : public detail::semiring_tag {
 public:
  /// Throws value_error unless `m` is positive.
  template <std::integral Integer>
  explicit modular(Integer m) : modulus_(static_cast<std::uint64_t>(m)) {
    if (m < 1) detail::throw_bad_modulus(static_cast<std::int64_t>(m));
  }

  std::uint64_t modulus() const { return modulus_; }

 private:
  std::uint64_t modulus_;
};

/// A semiring from any two functors. `add` must be associative with identity `zero`; neither functor need commute.
/// On integers, `minimum` or `maximum` with std::plus or std::multiplies saturates, and `zero` absorbs as in min_plus.
template <class Add, class Multiply, class Zero, class One = detail::no_one>
struct semiring : detail::semiring_tag {
  constexpr semiring(Add add_op, Multiply multiply_op, Zero zero_value, One one_value = {})
      : add(add_op), multiply(multiply_op), zero(zero_value), one(one_value) {}

  Add add;
  Multiply multiply;
  Zero zero;
  One one;
};

}  // namespace weft

// How each named metric computes.
#pragma once

#include "weft/core/metrics.hpp"
#include "weft/detail/device/fault_reporter.hpp"
#include "weft/detail/device/products/rules.hpp"

namespace weft::detail {

template <class Ring>
concept named_metric = std::is_base_of_v<metric_tag, Ring>;

/// Held may be a 64-bit integer, whose differences are exact before they are rounded to T.
template <class Metric, class T, class Held = T>
struct real_distance : converting<Held, Held, T> {
  static constexpr bool takes_greatest = std::same_as<Metric, chebyshev>;
  static constexpr bool adds_floats = std::same_as<T, float> && !takes_greatest;
  static constexpr bool commutes = true;
  static constexpr int cost = std::integral<Held> ? 12 : static_cast<int>(sizeof(T)) / 2;

  WEFT_DEVICE static T zero() { return 0; }
  WEFT_DEVICE WEFT_INLINE static T merge(T x, T y) { return takes_greatest ? maximum{}(x, y) : x + y; }

  WEFT_DEVICE WEFT_INLINE static T step(T s, Held a, Held b) {
    const T gap = difference(a, b);
    return merge(s, std::same_as<Metric, squared_l2> ? gap * gap : std::fabs(gap));
  }

 private:
  WEFT_DEVICE WEFT_INLINE static T difference(Held a, Held b) {
    if constexpr (std::integral<Held>) {
      return static_cast<T>(distance_between(a, b));
    } else {
      return a - b;
    }
  }
};

/// Sums stop at the largest uint64, which stands for any distance that no type holds.
template <class Metric, class T, class Held = std::conditional_t<(sizeof(T) < sizeof(int)), int, T>>
struct integer_distance : converting<Held, Held, std::uint64_t> {
  using sum = std::uint64_t;
  static constexpr bool is_narrow = sizeof(T) < sizeof(int);
  static constexpr bool commutes = true;
  static constexpr int cost = is_narrow ? 4 : 12;

  /// No memory holds enough bytes for their distance to pass 2^63.
  template <class Out>
  static constexpr bool may_overflow =
      std::integral<Out> && !(std::same_as<Out, bool>) && (sizeof(T) > 1 || sizeof(Out) < 8);

  bool saturates;
  fault_reporter faults{};

  WEFT_DEVICE static sum zero() { return 0; }

  WEFT_DEVICE WEFT_INLINE static sum merge(sum x, sum y) {
    if constexpr (std::same_as<Metric, chebyshev>) {
      return max_of(x, y);
    } else {
      return x + y < x ? largest<sum> : x + y;
    }
  }

  WEFT_DEVICE WEFT_INLINE static sum step(sum s, Held a, Held b) {
    using bits = std::make_unsigned_t<Held>;
    sum term = static_cast<bits>(max_of(a, b)) - static_cast<bits>(min_of(a, b));
    if constexpr (std::same_as<Metric, squared_l2>) term = term > largest<std::uint32_t> ? largest<sum> : term * term;
    if constexpr (is_narrow && !std::same_as<Metric, chebyshev>) {
      return s + term;
    } else {
      return merge(s, term);
    }
  }

  template <class Out>
  WEFT_DEVICE WEFT_INLINE Out leave(sum s) const {
    if constexpr (may_overflow<Out>) {
      const sum most = min_of<sum>(largest<Out>, largest<sum> - 1);
      faults.report_if(s > most && !saturates, fault_kind::distance_overflow, static_cast<std::int64_t>(most));
      return static_cast<Out>(min_of(s, most));
    } else {
      return convert<Out>(s);
    }
  }
};

/// Whether an arithmetic reports the sums that Out cannot hold.
template <class Arithmetic, class Out>
concept checks_range = Arithmetic::template may_overflow<Out>;

template <named_metric Metric, class A, class B>
struct product_rules<Metric, A, B> {
  static_assert(real_number<A> && real_number<B>, "weft: this metric needs integer or floating elements");
  using element = element_of<A, B>;
  static_assert(!std::integral<element> || (holds_all_of<element, A> && holds_all_of<element, B>),
                "weft: no integer type holds both uint64 and signed elements; convert one operand");
  using result = std::conditional_t<std::integral<element>, std::int64_t, computed_t<element>>;

  template <class Out>
  static auto arithmetic([[maybe_unused]] Metric metric) {
    if constexpr (std::integral<element> && floating<Out> && sizeof(element) >= sizeof(int)) {
      return real_distance<Metric, double, std::conditional_t<sizeof(element) == 8, element, double>>{};
    } else if constexpr (std::integral<element>) {
      return integer_distance<Metric, element>{{}, metric.saturates};
    } else {
      return real_distance<Metric, computed_for_t<result, std::conditional_t<floating<Out>, Out, result>>>{};
    }
  }
};

}  // namespace weft::detail

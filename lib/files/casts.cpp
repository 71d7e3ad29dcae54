#include "casts.hpp"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace weft::detail::files {
namespace {

/// A bool as its byte, which in a file may have any value.
template <class T>
using stored_t = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;

/// Sets `to`, and returns bits that are not all 0 if To cannot hold the value. No branch stops a loop from vectorising.
template <class To, class From>
auto cast(From x, stored_t<To>& to) {
  if constexpr (std::same_as<To, bool>) {
    to = x != 0 ? 1 : 0;
    if constexpr (std::floating_point<From>) {
      return std::isnan(x) ? 1 : 0;
    } else {
      return 0;
    }
  } else if constexpr (std::floating_point<To>) {
    to = static_cast<To>(x);
    if constexpr (std::floating_point<From> && sizeof(To) < sizeof(From)) {
      const int overflows = std::isinf(to) ? 1 : 0;
      return std::isinf(x) ? 0 : overflows;
    } else {
      return 0;
    }
  } else if constexpr (std::floating_point<From>) {
    constexpr auto least = static_cast<From>(std::numeric_limits<To>::min());
    constexpr From end = static_cast<From>(To{1} << (std::numeric_limits<To>::digits - 1)) * 2;
    to = static_cast<To>(x >= least && x < end ? x : 0);
    return static_cast<From>(to) != x ? 1 : 0;
  } else {
    to = static_cast<To>(x);
    const auto changed = static_cast<From>(static_cast<From>(to) ^ x);
    if constexpr (std::is_signed_v<From> == std::is_signed_v<To>) {
      return changed;
    } else {
      return static_cast<From>(changed | (x < 0 || to < 0 ? 1 : 0));
    }
  }
}

template <class From, class To>
bool cast_each(const std::byte* __restrict from, std::byte* __restrict to, std::size_t count) {
  stored_t<To> result{};
  decltype(cast<To>(stored_t<From>{}, result)) refused = 0;
  for (std::size_t i = 0; i < count; ++i) {
    stored_t<From> x;
    std::memcpy(&x, from + i * sizeof x, sizeof x);
    if constexpr (std::same_as<From, bool>) x = std::min<std::uint8_t>(x, 1);
    refused |= cast<To>(x, result);
    std::memcpy(to + i * sizeof result, &result, sizeof result);
  }
  return refused == 0;
}

template <class... Ts, class Use>
bool with_size(std::size_t size, const Use& use) {
  return ((size == sizeof(Ts) && use(Ts{})) || ...);
}

/// `use(T{})` for the T that `type` describes, or false if C++ has none.
template <class Use>
bool with_type(number_type type, const Use& use) {
  switch (type.kind) {
    case number_kind::boolean: return use(bool{});
    case number_kind::signed_integer:
      return with_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type.size, use);
    case number_kind::unsigned_integer:
      return with_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(type.size, use);
    case number_kind::floating: return with_size<float, double>(type.size, use);
    default: return false;
  }
}

}  // namespace

bool cast_all(number_type from_type, const std::byte* from, number_type to_type, std::byte* to, std::size_t count) {
  return with_type(from_type, [&]<class From>(From /*example*/) {
    return with_type(to_type, [&]<class To>(To /*example*/) { return cast_each<From, To>(from, to, count); });
  });
}

}  // namespace weft::detail::files

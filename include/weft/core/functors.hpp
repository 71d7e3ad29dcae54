// The named functors, and WEFT_FUNCTOR.
#pragma once

// With these, a functor's `sqrt` or `abs` has the same overloads as `std::sqrt` or `std::abs`, under every compiler.
#ifndef __CUDACC_RTC__
#include <math.h>
#include <stdlib.h>
#endif

#include "weft/detail/device/operators.hpp"

namespace weft {

/// The lesser of two values, or NaN if either is NaN.
struct minimum : detail::extreme<true> {};

/// The greater of two values, or NaN if either is NaN.
struct maximum : detail::extreme<false> {};

namespace detail {

/// FNV-1a.
constexpr std::uint64_t digest_of(const char* text) {
  std::uint64_t digest = 0xcbf29ce484222325;
  for (; *text != '\0'; ++text) digest = (digest ^ static_cast<unsigned char>(*text)) * 0x100000001b3;
  return digest;
}

/// The digest of its source is part of its type, so that two files may each have a functor of one name.
template <std::uint64_t Digest, class Body>
struct functor final : Body {};

}  // namespace detail
}  // namespace weft

/// Defines the functor type `name`, as in `WEFT_FUNCTOR(square, (float x) { return x * x; });`. It keeps its own
/// source, so a plain C++ file can use it. The body may name its parameters, macros, and the standard library's maths.
#define WEFT_FUNCTOR(name, ...)                                                                                    \
  WEFT_REFUSE_HOST_CALLS                                                                                           \
  struct weft_functor_##name {                                                                                     \
    static constexpr const char* weft_source() { return WEFT_AS_TEXT(WEFT_CONST_AFTER __VA_ARGS__); }              \
    [[gnu::always_inline]] WEFT_HOST_DEVICE auto operator() WEFT_CONST_AFTER __VA_ARGS__                           \
  };                                                                                                               \
  using name =                                                                                                     \
      ::weft::detail::functor<::weft::detail::digest_of(weft_functor_##name::weft_source()), weft_functor_##name>; \
  WEFT_END_REFUSAL

#define WEFT_CONST_AFTER(...) (__VA_ARGS__) const
#define WEFT_AS_TEXT(...) WEFT_QUOTED(__VA_ARGS__)
#define WEFT_QUOTED(...) #__VA_ARGS__

// nvcc only warns of a call to a host function, and then leaves the call out.
#ifdef __NVCC__
#define WEFT_REFUSE_HOST_CALLS _Pragma("nv_diagnostic push") _Pragma("nv_diag_error 20011, 20014")
#define WEFT_END_REFUSAL _Pragma("nv_diagnostic pop")
#else
#define WEFT_REFUSE_HOST_CALLS
#define WEFT_END_REFUSAL
#endif

// What the body of a WEFT_FUNCTOR may name when NVRTC compiles it.
#pragma once

#include <cuda/std/complex>
#include <cuda/std/numbers>

#include "weft/core/functors.hpp"
#include "weft/core/numbers.hpp"

// The host's NAN, INFINITY and HUGE_VAL expand to these.
#define __builtin_nanf(payload) ::std::numeric_limits<float>::quiet_NaN()
#define __builtin_inff() ::std::numeric_limits<float>::infinity()
#define __builtin_huge_valf() ::std::numeric_limits<float>::infinity()
#define __builtin_huge_val() ::std::numeric_limits<double>::infinity()

// What libcu++ lacks of <cmath>, or has for only one type at a time. As on the host, only floats alone are computed in
// float.
namespace std {

#define WEFT_FROM_CUDA(name)                                                    \
  template <class... Args>                                                      \
  auto name(Args... args) {                                                     \
    using real = conditional_t<(is_same_v<Args, float> && ...), float, double>; \
    return ::name(static_cast<real>(args)...);                                  \
  }
WEFT_FROM_CUDA(copysign)
WEFT_FROM_CUDA(erf)
WEFT_FROM_CUDA(erfc)
WEFT_FROM_CUDA(fdim)
WEFT_FROM_CUDA(fma)
WEFT_FROM_CUDA(fmod)
WEFT_FROM_CUDA(remainder)
#undef WEFT_FROM_CUDA

using ::modf, ::nan, ::nanf, ::remquo;

}  // namespace std

/// Not within `weft`, where a name that the user meant for something else could quietly find one of Weft's.
namespace weft_functors {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

// These hide CUDA's own overloads, which compute in other types than the host's.
using std::abs, std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh;
using std::cbrt, std::ceil, std::clamp, std::copysign, std::cos, std::cosh, std::erf, std::erfc;
using std::exp, std::exp2, std::expm1, std::fabs, std::fdim, std::floor, std::fma, std::fmax;
using std::fmin, std::fmod, std::frexp, std::hypot, std::ilogb, std::isfinite, std::isinf, std::isnan;
using std::ldexp, std::lgamma, std::llrint, std::llround, std::log, std::log10, std::log1p, std::log2;
using std::logb, std::lrint, std::lround, std::max, std::min, std::nearbyint, std::nextafter, std::pow;
using std::remainder, std::rint, std::round, std::scalbn, std::signbit, std::sin, std::sinh, std::sqrt;
using std::tan, std::tanh, std::tgamma, std::trunc;

using std::numeric_limits;
using weft::index, weft::infinity, weft::maximum, weft::minimum;

}  // namespace weft_functors

// The conversions at the two ends of a chain of products, under which "no path" stays so.
#pragma once

#include <cstdint>

#include "weft/detail/dispatch/compiled.hpp"
#include "weft/detail/device/products/path_semirings.hpp"

namespace weft::detail {

/// convert_extremes(), with the infinities chosen at run time so that one kernel serves every semiring.
template <class To>
struct keep_infinities {
  bool keeps_top;
  bool keeps_bottom;

  template <class From>
  WEFT_DEVICE To operator()(const From& x) const {
    if (!keeps_bottom) return convert_extremes<To, true, false>(x);
    return keeps_top ? convert_extremes<To, true, true>(x) : convert_extremes<To, false, true>(x);
  }
};

struct no_stated_zero {};

template <class Zero>
struct from_stated_zero {
  Zero zero;

  template <class From>
  WEFT_DEVICE decltype(Zero::value) operator()(const From& x) const {
    return zero.enter(x);
  }
};

template <class Zero, class To>
struct to_stated_zero {
  Zero zero;

  WEFT_DEVICE To operator()(decltype(Zero::value) x) const { return zero.template leave<To>(x); }
};

template <class From, class To>
using compiled_path_copy = copy_job<mapped_access<keep_infinities<To>, strided<const From>>, strided<To>>;

// These let a plain C++ file give closure and matrix_power an output of another type.
// clang-format off
#define WEFT_PATH_COPIES_OF(X, T, U) \
  X(compiled_path_copy<T, U>) X(compiled_path_copy<T, float>) X(compiled_path_copy<T, double>)
#define WEFT_COMPILED_PATH_COPIES(X) \
  WEFT_PATH_COPIES_OF(X, std::int32_t, std::int64_t) WEFT_PATH_COPIES_OF(X, std::int64_t, std::int32_t)
// clang-format on

#define WEFT_DECLARE(...) void run_compiled(call& owner, const __VA_ARGS__& job);
WEFT_COMPILED_PATH_COPIES(WEFT_DECLARE)
#undef WEFT_DECLARE

}  // namespace weft::detail

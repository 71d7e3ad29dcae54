// The accessor of a scalar.
#pragma once

#include "weft/core/config.hpp"

namespace weft::detail {

/// The same value everywhere.
template <class T>
struct constant_access {
  using value_type = T;

  T value;

  WEFT_DEVICE WEFT_INLINE T operator()(index /*row*/, index /*col*/) const { return value; }

  const T& functor() const { return value; }  // A struct's operators may read through its pointers.
};

}  // namespace weft::detail

// A value that may be absent, for kernels: folds have no identity to start from.
#pragma once

#include "weft/detail/device/slots.hpp"

namespace weft::detail {

/// A T of zero bytes, to hold a place. It must not be given to a user's functor.
template <class T>
WEFT_HOST_DEVICE WEFT_INLINE T blank() {
  slots<T, 1> value;
  memset(static_cast<void*>(&value), 0, sizeof(T));
  return value[0];
}

template <class T, int N>
WEFT_DEVICE WEFT_INLINE void make_blank(slots<T, N>& values) {
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) values[i] = blank<T>();
}

template <class T>
class maybe {
 public:
  WEFT_HOST_DEVICE maybe() : value_(blank<T>()), present_(false) {}
  WEFT_HOST_DEVICE maybe(const T& value) : value_(value), present_(true) {}

  WEFT_HOST_DEVICE bool has_value() const { return present_; }

  /// The value, or a blank.
  WEFT_HOST_DEVICE const T& operator*() const { return value_; }

 private:
  T value_;
  bool present_;
};

}  // namespace weft::detail

// The accessor of containers and borrowed views.
#pragma once

#include "weft/detail/device/access/accessor.hpp"

namespace weft::detail {

/// Memory at regular strides: what containers and borrowed views are read through.
template <class T>
struct strided {
  using value_type = std::remove_const_t<T>;
  static constexpr bool reads_patches = true;

  T* data;
  index row_stride;
  index col_stride;

  WEFT_HOST_DEVICE WEFT_INLINE T& operator()(index row, index col) const {
    return data[row * row_stride + col * col_stride];
  }

  region memory(extent shape) const {
    constexpr auto size = static_cast<index>(sizeof(T));
    return {data, size, row_stride * size, col_stride * size, shape};
  }
};

template <class X>
inline constexpr bool is_strided = false;
template <class T>
inline constexpr bool is_strided<strided<T>> = true;

/// `x` as an input. Dropping write access keeps one instance of each kernel for const and mutable memory.
template <class X>
constexpr const X& read_only(const X& x) {
  return x;  // NOLINT(bugprone-return-const-ref-from-parameter)
}
template <class T>
constexpr strided<const T> read_only(const strided<T>& x) {
  return {x.data, x.row_stride, x.col_stride};
}

}  // namespace weft::detail

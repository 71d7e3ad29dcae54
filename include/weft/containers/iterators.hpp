// Iterators over containers and views, for Thrust and CUB algorithms.
#pragma once

#include <thrust/device_ptr.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "weft/containers/storage.hpp"
#include "weft/core/errors.hpp"
#include "weft/detail/device/access/flattened.hpp"

namespace weft {
namespace detail {

/// Where element n of strided memory is, in row-major order.
struct offset_of_element {
  index cols;
  index row_stride;
  index col_stride;
  bool flat;

  WEFT_HOST_DEVICE index operator()(index n) const {
    const index row = flat ? 0 : n / cols;
    return row * row_stride + (n - row * cols) * col_stride;
  }
};

template <class X>
struct nth_element {
  flattened_access<X> x;

  // Thrust compiles this for the host even where only kernels call it, so under nvcc a host call is found as it runs.
  WEFT_HOST_DEVICE reference_t<X> operator()([[maybe_unused]] index n) const {
    static_assert(WEFT_COMPILES_KERNELS || never<X>, "weft: only kernels can read a lazy view; use weft::to_host");
#if defined(WEFT_BACKEND_CUDA) && !defined(__CUDA_ARCH__)
    throw value_error("begin: only kernels can read a lazy view; use weft::to_host");
#else
    return x(0, n);
#endif
  }
};

}  // namespace detail

/// The first element of `x` in row-major order, tagged as device memory. It does not keep `x` alive.
template <detail::device_operand X>
auto begin(X&& x) {
  const auto v = detail::to_view(x);
  v.owner().lend();
  const thrust::counting_iterator<index, thrust::device_system_tag> count(0);
  if constexpr (detail::container<X> || detail::thrust_vector<X>) {
    return thrust::device_pointer_cast(v.data());
  } else if constexpr (detail::is_strided<typename decltype(v)::access_type>) {
    const detail::offset_of_element offset{v.shape().cols, v.access().row_stride, v.access().col_stride,
                                           detail::is_flat(v.access(), v.shape())};
    return thrust::make_permutation_iterator(thrust::device_pointer_cast(v.data()),
                                             thrust::make_transform_iterator(count, offset));
  } else {
    using access = typename decltype(v)::access_type;
    return thrust::make_transform_iterator(count,
                                           detail::nth_element<access>{detail::flattened(v.access(), v.shape())});
  }
}

/// Just past the last element of `x`.
template <detail::device_operand X>
auto end(X&& x) {
  return weft::begin(x) + detail::extent_of(x).size();
}

}  // namespace weft

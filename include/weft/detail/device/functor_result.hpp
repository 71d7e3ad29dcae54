// What a user's functor returns, with the errors for one that cannot be called.
#pragma once

#include "weft/detail/device/std.hpp"

namespace weft::detail {

/// A functor as type traits must see it, to give one answer in both of nvcc's passes: the stand-in for a __device__
/// lambda that the host compiler is given has no const call operator.
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
template <class F>
using callee_t = std::conditional_t<__nv_is_extended_device_lambda_closure_type(F), F&, const F&>;
#else
template <class F>
using callee_t = const F&;
#endif

template <class F, class... Args>
struct checked_result {
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
  static_assert(!__nv_is_extended_device_lambda_closure_type(F) ||
                    __nv_is_extended_device_lambda_with_preserved_return_type(F),
                "weft: a __device__ lambda must state its return type, as in [] __device__ (float x) -> float {...}");
#endif
  static_assert(!std::is_pointer_v<F> && !std::is_function_v<F>,
                "weft: a GPU cannot call a function through its host address; wrap it in a lambda or a struct");
  static_assert(
      std::is_invocable_v<callee_t<F>, const Args&...>,
      "weft: the functor cannot be called with these elements; check its parameters, and make operator() const");
  using type = std::remove_cvref_t<std::invoke_result_t<callee_t<F>, const Args&...>>;
  static_assert(!std::is_void_v<type>,
                "weft: the functor must return a value, and state its type if it is __device__ only");
};

/// What a user's functor returns for these elements.
template <class F, class... Args>
using result_t = typename checked_result<F, Args...>::type;

}  // namespace weft::detail

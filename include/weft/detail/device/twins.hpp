// Maps the std::, cuda::std:: and Thrust twins of Weft's functors onto them.
#pragma once

// These three are what <cuda/functional> is needed for; that header costs nvcc five more seconds a file.
#include <cuda/__functional/maximum.h>
#include <cuda/__functional/minimum.h>
#include <cuda/std/__functional/operations.h>

#include "weft/core/functors.hpp"

namespace weft::detail {

/// `type` is Weft's own functor for F, or F itself. `argument` is the T of a twin such as std::plus<T>, or void.
template <class F>
struct twin_of {
  using type = F;
  using argument = void;
};

#define WEFT_TWIN(theirs, ours) \
  template <class T>            \
  struct twin_of<theirs<T>> {   \
    using type = ours;          \
    using argument = T;         \
  }
#ifndef __CUDACC_RTC__  // There these are libcu++'s.
WEFT_TWIN(std::plus, plus);
WEFT_TWIN(std::minus, minus);
WEFT_TWIN(std::multiplies, multiplies);
WEFT_TWIN(std::divides, divides);
WEFT_TWIN(std::modulus, modulus);
WEFT_TWIN(std::negate, negate);
#endif
WEFT_TWIN(::cuda::std::plus, plus);
WEFT_TWIN(::cuda::std::minus, minus);
WEFT_TWIN(::cuda::std::multiplies, multiplies);
WEFT_TWIN(::cuda::std::divides, divides);
WEFT_TWIN(::cuda::std::modulus, modulus);
WEFT_TWIN(::cuda::std::negate, negate);
WEFT_TWIN(::cuda::minimum, minimum);
WEFT_TWIN(::cuda::maximum, maximum);
#undef WEFT_TWIN

/// Weft's own functor for `f`, whatever type `f` was fixed to: std::plus<int> must not narrow a 64-bit sum.
template <class F>
constexpr auto named(const F& f) {
  if constexpr (std::same_as<typename twin_of<F>::type, F>) {
    return f;
  } else {
    return typename twin_of<F>::type{};
  }
}

/// Weft's own functor for `f` where it gives the same type on these arguments; otherwise `f`, with any integer
/// division made safe.
template <class... Args, class F>
constexpr auto named_for(const F& f) {
  using fixed = typename twin_of<F>::argument;
  if constexpr (std::is_void_v<fixed> ||
                (sizeof(std::conditional_t<std::is_void_v<fixed>, int, fixed>) >= sizeof(int) &&
                 (std::same_as<fixed, Args> && ...))) {
    return named(f);
  } else if constexpr (std::integral<fixed> && one_of<typename twin_of<F>::type, divides, modulus>) {
    return fixed_to<typename twin_of<F>::type, fixed>{};
  } else {
    return f;
  }
}

/// Whether the operands of Op may be swapped. Only named functors on numbers are known to allow it.
template <class Op, class T>
inline constexpr bool commutes = number<T> && one_of<Op, plus, multiplies, minimum, maximum>;

}  // namespace weft::detail

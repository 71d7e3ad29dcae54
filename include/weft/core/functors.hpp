// The named functors, and the mapping of their std::, cuda::std:: and Thrust twins onto them.
#pragma once

// These three are what <cuda/functional> is needed for; that header costs nvcc five more seconds a file.
#include <cuda/__functional/maximum.h>
#include <cuda/__functional/minimum.h>
#include <cuda/std/__functional/operations.h>

#include <functional>
#include <type_traits>

#include "weft/core/numbers.hpp"

namespace weft {
namespace detail {

template <class A, class B>
concept both_integers = std::integral<A> && std::integral<B>;

/// C++ finds no operator between a half type and another number, so such a pair is computed in float.
template <class Other, class T>
WEFT_HOST_DEVICE constexpr decltype(auto) beside(const T& x) {
  if constexpr (half_like<T> && !std::same_as<T, Other>) {
    return static_cast<float>(x);
  } else {
    return x;
  }
}

// Arithmetic with the result types of C++, where integers wrap and do not overflow.
#define WEFT_WRAPPING_FUNCTOR(name, op)                                                        \
  struct name {                                                                                \
    template <class A, class B>                                                                \
    WEFT_DEVICE constexpr auto operator()(const A& a, const B& b) const {                      \
      using result = decltype(beside<B>(a) op beside<A>(b));                                   \
      if constexpr (both_integers<A, B>) {                                                     \
        using bits = std::make_unsigned_t<result>;                                             \
        return static_cast<result>(static_cast<bits>(a) op static_cast<bits>(b));              \
      } else if constexpr (std::is_arithmetic_v<result> && real_number<A> && real_number<B>) { \
        return static_cast<result>(a) op static_cast<result>(b);                               \
      } else {                                                                                 \
        return a op b;                                                                         \
      }                                                                                        \
    }                                                                                          \
  }
WEFT_WRAPPING_FUNCTOR(plus, +);
WEFT_WRAPPING_FUNCTOR(minus, -);
WEFT_WRAPPING_FUNCTOR(multiplies, *);
#undef WEFT_WRAPPING_FUNCTOR

// Integer division has no undefined case: by 0 it gives 0, and the lowest value over -1 wraps.
struct divides {
  template <class A, class B>
  WEFT_DEVICE constexpr auto operator()(const A& a, const B& b) const {
    using result = decltype(beside<B>(a) / beside<A>(b));
    if constexpr (both_integers<A, B>) {
      const auto x = static_cast<result>(a);
      const auto y = static_cast<result>(b);
      if constexpr (std::is_signed_v<result>) {
        if (y == -1) return minus{}(result{0}, x);
      }
      return y == 0 ? result{0} : x / y;
    } else if constexpr (std::is_arithmetic_v<result> && real_number<A> && real_number<B>) {
      return static_cast<result>(a) / static_cast<result>(b);
    } else {
      return a / b;
    }
  }
};

struct modulus {
  template <class A, class B>
  WEFT_DEVICE constexpr auto operator()(const A& a, const B& b) const {
    if constexpr (both_integers<A, B>) {
      using result = decltype(a % b);
      const auto y = static_cast<result>(b);
      const bool undefined = y == 0 || (std::is_signed_v<result> && y == static_cast<result>(-1));
      return undefined ? result{0} : static_cast<result>(a) % y;
    } else {
      return a % b;
    }
  }
};

/// Op as a twin that is fixed to T computes it: the operands and the result are converted to T.
template <class Op, class T>
struct fixed_to {
  template <class A, class B>
  WEFT_DEVICE T operator()(const A& a, const B& b) const {
    return convert<T>(Op{}(convert<T>(a), convert<T>(b)));
  }
};

struct negate {
  template <class T>
  WEFT_DEVICE constexpr auto operator()(const T& x) const {
    if constexpr (std::integral<T>) {
      return minus{}(0, x);
    } else {
      return -x;
    }
  }
};

template <bool Least>
struct extreme {
  template <class A, class B>
  WEFT_HOST_DEVICE WEFT_INLINE auto operator()(const A& a, const B& b) const {
    if constexpr (!std::same_as<A, B>) {
      using common = element_of<A, B>;
      return (*this)(convert<common>(a), convert<common>(b));
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    } else if constexpr (std::same_as<A, float>) {
      float result;  // One instruction, where the comparisons below take three.
      if constexpr (Least) {
        asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
      } else {
        asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
      }
      return result;
#endif
    } else {
      return (Least ? b < a : a < b) || (is_nan(b) && !is_nan(a)) ? b : a;
    }
  }
};

}  // namespace detail

/// The lesser of two values, or NaN if either is NaN.
struct minimum : detail::extreme<true> {};

/// The greater of two values, or NaN if either is NaN.
struct maximum : detail::extreme<false> {};

namespace detail {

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
WEFT_TWIN(std::plus, plus);
WEFT_TWIN(std::minus, minus);
WEFT_TWIN(std::multiplies, multiplies);
WEFT_TWIN(std::divides, divides);
WEFT_TWIN(std::modulus, modulus);
WEFT_TWIN(std::negate, negate);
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

}  // namespace detail
}  // namespace weft

// Runs the product jobs that views ask for, in types that the library has.
#pragma once

#include <optional>

#include "weft/algorithms/matmul.hpp"
#include "weft/core/metrics.hpp"
#include "weft/detail/device/products/values.hpp"

namespace weft::detail {

template <class Ring>
const Ring& unwrapped(const Ring& ring) {
  return ring;  // NOLINT(bugprone-return-const-ref-from-parameter)
}
template <class Ring>
const Ring& unwrapped(const in_double<Ring>& outer) {
  return outer.ring;
}

/// The compiled job that does the work of Job, once the operands are converted to it and the results from it.
template <class Job>
struct compiled_form {};

template <class T>
concept convertible_number = common_number<T> || half_like<T>;

template <convertible_number A, convertible_number B, convertible_number C, class Ring>
struct compiled_form<product_job<strided<const A>, strided<const B>, C, Ring>> {
  using ring = std::remove_cvref_t<decltype(unwrapped(std::declval<Ring>()))>;
  static constexpr bool is_real_distance = named_metric<ring> && both_integers<A, B> && floating<C>;
  using out =
      std::conditional_t<is_real_distance, double, computed_for_t<typename product_rules<Ring, A, B>::result, C>>;
  using in = std::conditional_t<is_real_distance && sizeof(element_of<A, B>) == 8, std::int64_t, out>;
  using job = compiled_product<in, out, ring>;
};

inline namespace WEFT_PER_COMPILER {

/// `x` as strided T, copied into `memory` unless it is that already.
template <choice Choice, class T, class X>
strided<const T> in_memory(call& caller, const X& x, extent shape, std::optional<scratch<T>>& memory) {
  if constexpr (std::same_as<X, strided<const T>>) {
    return x;
  } else {
    const strided<T> to{memory.emplace(caller, shape.size()).data(), shape.cols, 1};
    copy_elements<Choice>(caller, x, to, shape);
    return read_only(to);
  }
}

/// `x`, such that copying it to To converts its elements as Ring does.
template <class To, class Ring, class From>
auto for_conversion(const strided<const From>& x) {
  if constexpr (one_of<Ring, min_plus, max_plus, max_min> && std::integral<From> && !std::same_as<From, To>) {
    return extremes_converted<From, To>{list_of(x), {!std::same_as<Ring, max_plus>, !std::same_as<Ring, min_plus>}};
  } else {
    return x;
  }
}

/// Runs `job` as a product of In that writes Out, through scratch memory wherever the types differ.
template <choice Choice, class In, class Out, class A, class B, class C, class Ring>
void multiply_as(call& caller, const product_job<A, B, C, Ring>& job) {
  using ring = std::remove_cvref_t<decltype(unwrapped(job.ring))>;
  const product_shape shape = job.shape;
  const extent of_b{shape.k, job.diagonal ? shape.m : shape.n};
  const extent of_c{shape.m, shape.n};
  std::optional<scratch<In>> memory[2];
  const strided<const In> a = in_memory<Choice>(caller, for_conversion<In, ring>(job.a), {shape.m, shape.k}, memory[0]);
  const strided<const In> b = in_memory<Choice>(caller, for_conversion<In, ring>(job.b), of_b, memory[1]);
  ring own = unwrapped(job.ring);
  if constexpr (named_metric<ring> && std::integral<C>) own.ceiling = min_of<std::uint64_t>(own.ceiling, largest<C>);
  const auto multiply_into = [&](const strided<Out>& c) {
    run<Choice>(caller, compiled_product<In, Out, ring>{a, b, c, shape, job.adds, own, job.diagonal});
  };
  if constexpr (std::same_as<Out, C>) {
    multiply_into(job.c);
  } else {
    const scratch<Out> sums(caller, of_c.size());
    const strided<Out> c{sums.data(), shape.n, 1};
    if (job.adds) copy_elements<Choice>(caller, for_conversion<Out, ring>(read_only(job.c)), c, of_c);
    multiply_into(c);
    copy_elements<Choice>(caller, for_conversion<C, ring>(read_only(c)), job.c, of_c);
  }
}

/// Runs a product job. The library has the rarer ones only for one type, so a file that nvcc does not compile converts.
template <choice Choice, class Job>
void multiply(call& caller, const Job& job) {
  if constexpr (std::same_as<Job, compiled_product<std::int8_t, std::int64_t, plus_times>>) {
    // cuBLAS has only 32-bit sums of bytes, which this few terms cannot overflow.
    if (!job.adds && job.shape.k < 1 << 17) return multiply_as<Choice, std::int8_t, std::int32_t>(caller, job);
  }
  using form = compiled_form<Job>;
  constexpr bool can_convert = requires(const typename form::job& other) { run_compiled(caller, other); };
  if constexpr ((on_gpu && WEFT_COMPILES_KERNELS) || !can_convert || requires { run_compiled(caller, job); }) {
    run<Choice>(caller, job);
  } else {
    multiply_as<Choice, typename form::in, typename form::out>(caller, job);
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

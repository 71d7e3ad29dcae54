// What the entry points of all reductions share: their input, the checks on it, and how a result is returned.
#pragma once

#include <string>

#include "weft/core/errors.hpp"
#include "weft/custom/lines/reduce.hpp"
#include "weft/detail/dispatch/result.hpp"
#include "weft/views/lines.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/library/reduce.hpp"
#endif
#ifdef WEFT_BACKEND_CPU
#include "weft/host/fold.hpp"
#endif

namespace weft::detail {

/// The input of a fold_job.
template <class From>
struct fold_input {
  From from;
  extent shape;
  bool whole;

  index results() const { return whole ? 1 : shape.rows; }
  index length() const { return whole ? shape.size() : shape.cols; }
};

/// All of `x` in row-major order: as one row if that costs no division, and otherwise row by row.
template <class X>
auto whole_input(const X& x, extent shape) {
  if constexpr (is_flattened<X>) {
    return whole_input(read_only(x.x), x.inner);
  } else {
    using input = fold_input<oriented_t<X>>;
    if (shape.cols == 1 || is_flat(x, shape)) return input{oriented(x, shape.cols == 1), {1, shape.size()}, true};
    return input{oriented(x, false), shape, true};
  }
}

template <lines_or_operand X>
auto to_fold_input(const X& x) {
  const auto input = to_line_input(x);
  if constexpr (is_lines<X>) {
    return fold_input<decltype(input.access())>{input.access(), input.shape(), false};
  } else {
    return whole_input(input.view.access(), input.view.shape());
  }
}

/// Whether a reduction has a result for no elements.
enum class of_nothing { is_defined, is_an_error };

/// Checks a reduction of `x` into the vector `out`, and calls `write(input, to)` with a strided T. `f` is the
/// user's functor that this calls, if any.
template <choice Choice, class T, class X, class Out, class Write, class... Functor>
void write_reduction(call& caller, const X& x, const Out& out, of_nothing empty, const Write& write,
                     const Functor&... f) {
  static_assert(Out::rank == 1, "weft: a reduction's output must be a vector; use views::row or views::col");
  const auto input = to_fold_input(x);
  require_same_shape(caller.name(), {"the result", vector_extent(input.results())}, {"the output", out.shape()});
  if (empty == of_nothing::is_an_error && input.length() == 0 && input.results() > 0) {
    throw shape_error(std::string(caller.name()) + ": the input is " + to_string(extent_of(base_of(x))) +
                      (is_lines<X> ? "; each line needs an element" : "; it needs an element"));
  }
  const auto write_to = [&](const strided<T>& to) { write(input, to); };
  write_as<Choice, T>(caller, out, reads::anywhere, write_to, to_input(base_of(x)), f...);
}

/// The T that `write(caller, view)` gives: in a new vector for lines, and otherwise on the host.
template <class T, policy P, class X, class Write>
auto reduced(const char* name, const P& policy, const X& x, const Write& write) {
  call caller(name, policy, {extent_of(base_of(x))});
  if constexpr (is_lines<X>) {
    return returned<T, 1>(name, policy, vector_extent(x.size()), [&](auto& out) { write(caller, to_output(out)); });
  } else {
    const waiting_call waiting(name, policy.stream());
    const scratch<T> memory(caller, 1);
    write(caller,
          view<1, strided<T>>({memory.data(), 1, 1}, vector_extent(1), keeper(range_of(memory.data(), sizeof(T)))));
    slots<T, 1> result;
    caller.fetch(&result, memory.data(), sizeof(T));
    return T(result[0]);
  }
}

}  // namespace weft::detail

/// Defines the four forms of a reduction with no parameters: with and without a policy, and with and without an
/// output. `Result` may name the input's type X, and `write` is called as `write(caller, x, output_view)`.
#define WEFT_DEFINE_REDUCTION(name, Result, write)                                                    \
  template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>               \
  void name(...) = delete;                                                                            \
  template <policy P, lines_or_operand X, operand Out>                                                \
  void name(const P& policy, const X& x, Out&& out) {                                                 \
    detail::call caller(#name, policy, {detail::extent_of(detail::base_of(x))});                      \
    write<P::choice>(caller, x, detail::to_output(out));                                              \
  }                                                                                                   \
  template <policy P, lines_or_operand X>                                                             \
  [[nodiscard]] auto name(const P& policy, const X& x) {                                              \
    const auto fill = [&](detail::call& caller, const auto& to) { write<P::choice>(caller, x, to); }; \
    return detail::reduced<Result>(#name, policy, x, fill);                                           \
  }                                                                                                   \
  template <lines_or_operand X, operand Out>                                                          \
  void name(const X& x, Out&& out) {                                                                  \
    weft::name(automatic, x, out);                                                                    \
  }                                                                                                   \
  template <lines_or_operand X>                                                                       \
  [[nodiscard]] auto name(const X& x) {                                                               \
    return weft::name(automatic, x);                                                                  \
  }

// What the entry points share whose result has the shape of their input: the scans, softmax and argsort.
#pragma once

#include "weft/detail/dispatch/result.hpp"
#include "weft/views/lines.hpp"

namespace weft::detail {

/// Checks `out` against `x`, and calls `write(caller, from, to, shape)` with each line as a row and `to` a strided T.
/// The job must read each part of a line before it writes that part, so that it can work in place. `f` is the
/// user's functor that it calls, if any.
template <class T, policy P, class X, class Out, class Write, class... Functor>
void write_lines(const char* name, const P& policy, const X& x, const Out& out, const Write& write,
                 const Functor&... f) {
  static_assert(Out::rank == rank_of<base_t<X>>, "weft: the ranks differ; use views::flatten or as_matrix");
  const auto input = to_sequences(x);
  call caller(name, policy, {input.view.shape()});
  require_same_shape(name, {"the input", input.view.shape()}, {"the output", out.shape()});
  const auto write_to = [&](const strided<T>& to) { write(caller, input.access(), input.turned(to), input.shape()); };
  write_as<P::choice, T>(caller, out, reads::same_position, write_to, input.view, f...);
}

/// returned(), with the shape of `x`.
template <class T, policy P, class X, class Write>
auto returned_like(const char* name, const P& policy, const X& x, const Write& write) {
  return returned<T, rank_of<base_t<X>>>(name, policy, extent_of(base_of(x)), write);
}

}  // namespace weft::detail

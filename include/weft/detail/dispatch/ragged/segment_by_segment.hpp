// What the algorithms on segments share whose result has the shape of their input.
#pragma once

#include "weft/detail/dispatch/ragged/paths.hpp"
#include "weft/detail/dispatch/result.hpp"
#include "weft/views/segments.hpp"

namespace weft::detail {

/// Checks `out` against `x`, and calls `write(caller, from, lines, to)` with a strided `to`. `f` is the user's functor
/// that it calls, if any.
template <policy P, segment_lines X, class Out, class Write, class... Functor>
void write_segments(const char* name, const P& policy, const X& x, const Out& out, const Write& write,
                    const Functor&... f) {
  const auto input = to_input(x.base());
  const auto offsets = to_input(x.division());
  static_assert(decltype(input)::rank == 1 && Out::rank == 1,
                "weft: this needs segments of a vector, and a vector out");
  call caller(name, policy, {input.shape(), offsets.shape()});
  require_same_shape(name, {"the input", input.shape()}, {"the output", out.shape()});
  const auto write_to = [&](const strided<typename Out::value_type>& to) {
    with_stored_products<P::choice>(caller, input, offsets, [&]<class Offsets>(const auto& from, const Offsets& at) {
      write(caller, from, ragged_lines<Offsets>{at, x.size(), input.size(), false}, to);
    });
  };
  // The offsets are read everywhere, and the elements only where they are written.
  const reads pattern = clobbers(out, offsets, reads::anywhere) ? reads::anywhere : reads::same_position;
  write_without_overlap<P::choice, output_is::updated>(caller, out, pattern, write_to, input, offsets, f...);
}

/// A new vector that `write(out)` has filled, with zeros where no segment lies.
template <class T, policy P, segment_lines X, class Write>
vector<T> returned_by_segment(const char* name, const P& policy, const X& x, const Write& write) {
  return returned<T, 1>(name, policy, x.base().shape(), [&](vector<T>& out) {
    write(out);
    const auto offsets = to_input(x.division());
    call caller(name, policy, {offsets.shape()});
    with_stored_products<P::choice>(caller, offsets, offsets, [&]<class Offsets>(const auto&, const Offsets& at) {
      const index threads = min_of<index>(out.size(), on_gpu ? 1 << 15 : 1);
      const clear_outside<Offsets, word_t<T>> clear{
          {at, x.size(), out.size(), false}, as_words(out.as_view().access()), threads};
      for_each_element(caller, threads, clear);
    });
  });
}

}  // namespace weft::detail

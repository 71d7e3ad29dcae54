// Copies one view into another, for weft::copy and for the containers.
#pragma once

#include "weft/core/device.hpp"
#include "weft/detail/dispatch/write.hpp"

namespace weft::detail {

/// copy() between views, under the name of the algorithm that asks for it.
template <policy P, class From, class To>
void copy_view(const char* name, const P& policy, const From& from, const To& to) {
  static_assert(From::rank == To::rank, "weft: the ranks differ; use views::flatten or as_matrix");
  call caller(name, policy, {from.shape()});
  const auto [down, across] = from.stretches();
  const extent stretched{down ? to.shape().rows : from.shape().rows, across ? to.shape().cols : from.shape().cols,
                         From::rank};
  require_same_shape(name, {"the input", stretched}, {"the output", to.shape()});
  const auto write = [&](const auto& out) { copy_elements<P::choice>(caller, from.access(), out, to.shape()); };
  write_without_overlap<P::choice>(caller, to, reads::same_position, write, From(from.access(), stretched));
}

/// Copies after the work that Weft has queued, and waits.
template <class From, class To>
void evaluate(const From& from, const To& to) {
  if (from.size() == 0) return;
  synchronize();
  const side_stream stream("copy");
  const waiting_call waiting("copy", stream.get());
  copy_view("copy", automatic.on(stream), from, to);
  call::wait_for(stream.get(), "copy");
}

}  // namespace weft::detail

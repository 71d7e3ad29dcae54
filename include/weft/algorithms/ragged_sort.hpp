// The sorts of segments.
#pragma once

#include "weft/algorithms/sort.hpp"
#include "weft/custom/ragged/sort.hpp"
#include "weft/detail/dispatch/ragged/segment_by_segment.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/library/ragged_sort.hpp"
#endif
#ifdef WEFT_BACKEND_CPU
#include "weft/host/ragged_sort.hpp"
#endif

namespace weft {
namespace detail {
inline namespace WEFT_PER_COMPILER {

template <int Ranks, class From, class Offsets, class Less, class Out>
void run_without_thrust(call& caller, const ragged_sort_job<Ranks, From, Offsets, Less, Out>& job) {
  run_instead_of_thrust(caller, job);
}

}  // namespace WEFT_PER_COMPILER

template <int Ranks, policy P, class X, class Out, class Comp>
void write_segment_sorts(const char* name, const P& policy, const X& x, const Out& out, const Comp& comp) {
  using written = typename Out::value_type;
  const auto order = ordering_for<typename X::value_type>(comp);
  const auto write = [&]<class From, class Offsets>(call& caller, const From& from, const ragged_lines<Offsets>& lines,
                                                    const strided<written>& to) {
    run<P::choice>(caller,
                   ragged_sort_job<Ranks, From, Offsets, decltype(order.less), written>{from, lines, to, order});
  };
  write_segments(name, policy, x, out, write, comp);
}

}  // namespace detail

// Each is as for other lines, and positions count from a segment's start. Where no segment lies, an output is left as
// it is, and a result is 0.

template <policy P, detail::segment_lines X, detail::parameter Comp = std::less<>>
void sort(const P& policy, const X& x, Comp comp = {}) {
  detail::write_segment_sorts<0>("sort", policy, x, detail::to_output(x.base()), comp);
}

template <policy P, detail::segment_lines X, operand Out, detail::parameter Comp = std::less<>>
void argsort(const P& policy, const X& x, Out&& out, Comp comp = {}) {
  detail::require_room_for_positions<value_t<Out>>("argsort", x.base().size());
  detail::write_segment_sorts<1>("argsort", policy, x, detail::to_output(out), comp);
}

template <policy P, detail::segment_lines X, detail::parameter Comp = std::less<>>
  requires(!operand<Comp>)
[[nodiscard]] vector<index> argsort(const P& policy, const X& x, Comp comp = {}) {
  return detail::returned_by_segment<index>("argsort", policy, x,
                                            [&](auto& out) { weft::argsort(policy, x, out, comp); });
}

WEFT_DEFINE_DEFAULT_POLICY(sort, detail::segment_lines)
WEFT_DEFINE_DEFAULT_POLICY(argsort, detail::segment_lines)

}  // namespace weft

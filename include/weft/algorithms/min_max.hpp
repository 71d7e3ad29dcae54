// weft::min, weft::max, weft::argmin and weft::argmax.
#pragma once

#include "weft/detail/device/folds/extremes.hpp"
#include "weft/detail/dispatch/reduction.hpp"

namespace weft {
namespace detail {

template <bool Greatest, bool Position>
struct extremes {
  template <choice Choice, class X, class Out>
  static void write(call& caller, const X& x, const Out& out) {
    using value = element_t<X>;
    using result = std::conditional_t<Position, index, value>;
    const auto find = [&]<class From>(const fold_input<From>& input, const strided<result>& to) {
      store_extreme<value> sink{{}, {}, {Greatest}};
      if constexpr (Position) {
        require_room_for_positions<typename Out::value_type>(caller.name(), input.length());
        sink.positions = to;
      } else {
        sink.values = to;
      }
      run<Choice>(caller, extreme_job<From>{input.from, input.shape, input.whole, sink.fold, sink});
    };
    write_reduction<Choice, result>(caller, x, out, of_nothing::is_an_error, find);
  }
};

using least_values = extremes<false, false>;
using greatest_values = extremes<true, false>;
using least_positions = extremes<false, true>;
using greatest_positions = extremes<true, true>;

}  // namespace detail

// Each is `name([policy,] x[, out])`, with outputs and results as for reduce(). Elements are compared with `<`; a NaN
// wins, and so does the first of equals. Each throws shape_error if a line is empty.

/// The least element of each line.
WEFT_DEFINE_REDUCTION(min, detail::element_t<X>, detail::least_values::write)

/// The greatest element of each line.
WEFT_DEFINE_REDUCTION(max, detail::element_t<X>, detail::greatest_values::write)

/// Where in each line its least element is. A whole matrix is counted in row-major order.
WEFT_DEFINE_REDUCTION(argmin, index, detail::least_positions::write)

/// Where in each line its greatest element is.
WEFT_DEFINE_REDUCTION(argmax, index, detail::greatest_positions::write)

}  // namespace weft

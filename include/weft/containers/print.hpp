// Printing containers and views.
#pragma once

#include <ostream>

#include "weft/containers/transfers.hpp"
#include "weft/core/numbers.hpp"
#include "weft/detail/runtime/host_buffer.hpp"

namespace weft {

/// Writes elements with spaces between them, and each row of a matrix on its own line. A field width applies to every
/// element. Waits for the work that Weft has queued, on any stream.
template <detail::own_operand X>
std::ostream& operator<<(std::ostream& out, const X& x) {
  using T = value_t<X>;
  const detail::extent shape = detail::extent_of(x);
  const detail::host_buffer<T> values(shape.size());
  detail::download_elements(x, values.begin());
  const auto width = out.width(0);
  for (index n = 0; n < shape.size(); ++n) {
    if (n > 0) out << (n % shape.cols == 0 ? '\n' : ' ');
    out.width(width);
    if constexpr (detail::real_number<T>) {
      out << +detail::convert<detail::computed_t<T>>(values.begin()[n]);  // + prints an int8 as a number.
    } else {
      out << values.begin()[n];
    }
  }
  return out;
}

}  // namespace weft

// What Weft throws. A message names the call, what was wrong and the numbers.
#pragma once

#include <stdexcept>

#include "weft/detail/device/std.hpp"

namespace weft {

struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Sizes that are negative, too large, or do not fit each other.
struct shape_error : error {
  using error::error;
};

/// An index, a pointer or a parameter that cannot be used.
struct value_error : error {
  using error::error;
};

/// No GPU, not enough memory, or a failed CUDA call.
struct device_error : error {
  using error::error;
};

/// A file that cannot be read or written.
struct io_error : error {
  using error::error;
};

}  // namespace weft

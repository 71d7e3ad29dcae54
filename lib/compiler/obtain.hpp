// A kernel's code: from the disk if it is there, and otherwise from NVRTC.
#pragma once

#include <string>

#include "nvrtc.hpp"

namespace weft::detail::compiler {

struct obtained_image {
  kernel_image image;
  const char* how;  ///< For the trace.
};

/// Throws what compile() does.
obtained_image obtain(const std::string& source, int capability, const char* call);

}  // namespace weft::detail::compiler

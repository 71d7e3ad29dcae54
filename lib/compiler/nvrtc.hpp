// Compiles a kernel with NVRTC, which is loaded at first need. None of this needs a GPU.
#pragma once

#include <string>

namespace weft::detail::compiler {

struct kernel_image {
  std::string symbol;
  std::string code;  ///< Machine code, or PTX for a card that is newer than NVRTC.
};

/// All that the result of compile() follows from, but for NVRTC's minor version. Asking for that would load it.
std::string compilation_key(const std::string& source, int capability);

/// Throws error, with the compiler's words, if `source` does not compile, and device_error if there is no NVRTC.
kernel_image compile(const std::string& source, int capability, const char* call);

}  // namespace weft::detail::compiler

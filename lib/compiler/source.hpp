// Writes the program that asks NVRTC for one kernel.
#pragma once

#include <string>

#include "weft/detail/runtime/kernel_handle.hpp"

namespace weft::detail::compiler {

/// The kernel that every such program leaves to be instantiated.
inline constexpr const char* kernel_expression = "weft::detail::block_kernel<weft_grid, weft_body>";

/// It follows from types alone, and does not compile if NVRTC disagrees with the host's compiler about them.
std::string source_of(const kernel_description& kernel);

}  // namespace weft::detail::compiler

// The machine that the program runs on.
#pragma once

#include <cstddef>

namespace weft::detail {

/// Its bytes of memory, or a container's limit if lower: past either, filling an allocation kills the process.
std::size_t host_capacity();

}  // namespace weft::detail

// The device that algorithms run on: the current GPU, or the host under the `cpu` back end.
#pragma once

#include <string>

#include "weft/core/config.hpp"

namespace weft {

/// False in a `cuda` build if there is no GPU, or the build has no code for the current one. Algorithms then throw
/// device_error.
bool device_available();

/// The GPU's name, or "CPU".
std::string device_name();

/// Waits for the default stream, and for the work that Weft has queued on any other. Throws value_error if that work
/// met a bad index.
void synchronize();

}  // namespace weft

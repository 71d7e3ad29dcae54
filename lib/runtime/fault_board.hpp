// What each back end gives to faults.cpp.
#pragma once

#include <array>

#include "weft/detail/runtime/faults.hpp"

namespace weft::detail {

/// A record for each host thread, in host memory that a device can write. Threads beyond these share the first.
struct fault_board {
  static constexpr int size = 1024;

  alignas(4096) std::array<fault_record, size> records{};
  fault_record* on_device = records.data();
};

/// That of the current device.
fault_board& current_fault_board();

/// Throws value_error if `stream` is being captured.
void require_waitable(stream_t stream, const char* call);

}  // namespace weft::detail

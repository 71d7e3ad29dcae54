// State that a process has one of, however many of its shared libraries hold a copy of Weft.
#pragma once

#include <cstdint>

namespace weft::detail {

enum class shared_part : std::uint8_t { threads, devices, count };

/// The object that the first caller's `make()` returned, in any copy of this release. It is never destroyed, since
/// containers with static storage outlive everything else. `discard` is for the loser of a race to be first.
void* process_wide(shared_part part, void* (*make)(), void (*discard)(void*));

template <class T>
T& process_wide(shared_part part) {
  static auto* const object = static_cast<T*>(
      process_wide(part, []() -> void* { return new T; }, [](void* unwanted) { delete static_cast<T*>(unwanted); }));
  return *object;
}

}  // namespace weft::detail

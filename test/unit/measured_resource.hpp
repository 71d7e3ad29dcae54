// A source of scratch memory that keeps accounts, for the tests and the benchmark.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>

#include "weft/core/policy.hpp"

namespace support {

struct measured_resource final : weft::memory_resource {
  void* allocate(std::size_t bytes, weft::stream_t stream) override {
    ++requests;
    if (refuses) throw std::bad_alloc();
    // No card has 2^60 bytes, so this fails as a full one does.
    void* const memory = weft::default_resource().allocate(held + bytes > room ? std::size_t{1} << 60 : bytes, stream);
    held += bytes;
    total += bytes;
    peak = std::max(peak, held);
    largest = std::max(largest, bytes);
    return memory;
  }
  void deallocate(void* memory, std::size_t bytes, weft::stream_t stream) noexcept override {
    held -= bytes;
    weft::default_resource().deallocate(memory, bytes, stream);
  }

  bool refuses = false;
  std::size_t room = SIZE_MAX;  ///< The most that it lends at once.
  int requests = 0;
  std::size_t held = 0;
  std::size_t total = 0;
  std::size_t peak = 0;
  std::size_t largest = 0;
};

}  // namespace support

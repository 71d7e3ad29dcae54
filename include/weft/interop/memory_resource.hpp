// Lets `policy.with` take a libcu++ memory resource.
#pragma once

// CCCL 3.0 hides its resources without this. Later releases ignore it.
#ifndef LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE
#define LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE
#endif

#include <cstddef>
#include <cuda/memory_resource>
#include <exception>
#include <memory>
#include <string>

#include "weft/core/errors.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft::detail {

template <class Resource>
struct include_weft_interop_memory_resource_hpp {
  static_assert(::cuda::has_property<Resource, ::cuda::mr::device_accessible>,
                "weft: .with needs a weft::memory_resource, or a libcu++ resource that is cuda::mr::device_accessible");

  static foreign_resource adapt(Resource& resource) { return {std::addressof(resource), {allocate, deallocate}}; }

 private:
  static constexpr std::size_t alignment = 256;

  // CCCL 3.1 renamed both the stream-ordered calls and the others.
  static void* take(Resource& from, std::size_t bytes, ::cuda::stream_ref stream) {
    if constexpr (requires { from.allocate_async(bytes, alignment, stream); }) {
      return from.allocate_async(bytes, alignment, stream);
    } else if constexpr (requires { from.allocate(stream, bytes, alignment); }) {
      return from.allocate(stream, bytes, alignment);
    } else if constexpr (requires { from.allocate_sync(bytes, alignment); }) {
      return from.allocate_sync(bytes, alignment);
    } else {
      return from.allocate(bytes, alignment);
    }
  }

  static void give_back(Resource& to, void* memory, std::size_t bytes, ::cuda::stream_ref stream) {
    if constexpr (requires { to.deallocate_async(memory, bytes, alignment, stream); }) {
      to.deallocate_async(memory, bytes, alignment, stream);
    } else if constexpr (requires { to.deallocate(stream, memory, bytes, alignment); }) {
      to.deallocate(stream, memory, bytes, alignment);
    } else {
      finish_stream(stream.get(), "scratch");  // This resource knows no streams, and may reuse the memory at once.
      if constexpr (requires { to.deallocate_sync(memory, bytes, alignment); }) {
        to.deallocate_sync(memory, bytes, alignment);
      } else {
        to.deallocate(memory, bytes, alignment);
      }
    }
  }

  static void* allocate(void* resource, std::size_t bytes, stream_t stream) {
    void* const memory = take(*static_cast<Resource*>(resource), bytes, stream);
    if (memory == nullptr)
      throw device_error("scratch: the resource has no " + std::to_string(bytes) + " bytes to give");
    return memory;
  }

  static void deallocate(void* resource, void* memory, std::size_t bytes, stream_t stream) noexcept {
    try {
      give_back(*static_cast<Resource*>(resource), memory, bytes, stream);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The stream has failed, which the next checked call reports.
    }
  }
};

}  // namespace weft::detail

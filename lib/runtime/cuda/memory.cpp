// The `cuda` back end's memory: containers' allocations, transfers, and the default source of scratch.
#include "weft/detail/runtime/memory.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <string>
#include <vector>

#include "card.hpp"
#include "weft/core/errors.hpp"
#include "weft/core/policy.hpp"

namespace weft {
namespace {

using detail::card;
using detail::check;

struct scratch_from_pool final : memory_resource {
  void* allocate(std::size_t bytes, stream_t stream) override {
    const detail::outside_capture scope;
    return card::current("scratch").memory().take_scratch(bytes, stream, "scratch");
  }

  void deallocate(void* memory, std::size_t bytes, stream_t stream) noexcept override {
    try {
      const detail::outside_capture scope;
      card::current("scratch").memory().give_back_scratch(memory, bytes, stream, "scratch");
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The work on `stream` has failed, which the next checked call reports.
    }
  }
};

/// Runs `queue(stream)` on a side stream, and waits for it.
template <class Queue>
void complete(const char* call, const Queue& queue) {
  const detail::outside_capture scope;
  const detail::side_stream stream(call);
  queue(stream.get());
  check(cudaStreamSynchronize(stream.get()), call);
}

void transfer(const char* call, void* to, const void* from, std::size_t bytes) {
  complete(call,
           [&](cudaStream_t stream) { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), call); });
}

}  // namespace

memory_resource& default_resource() {
  static auto* const resource = new scratch_from_pool;  // Never destroyed, for the destructors of static objects.
  return *resource;
}

namespace detail {

std::shared_ptr<void> allocate(const char* call, std::size_t bytes) {
  if (bytes == 0) return {};
  const outside_capture scope;
  card& home = card::current(call);
  return {home.memory().take(bytes, call), [&home, bytes](void* given_up) { home.release(given_up, bytes); }};
}

std::size_t memory_capacity() { return card::current("memory").memory().capacity(); }

void upload(void* device, const void* host, std::size_t bytes) {
  if (bytes > 0) transfer("to_device", device, host, bytes);
}

void download(void* host, const void* device, std::size_t bytes) {
  if (bytes == 0) return;
  finish_queued_work("to_host");
  deliver_any_fault();
  transfer("to_host", host, device, bytes);
}

void duplicate(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  finish_queued_work("copy");
  transfer("copy", to, from, bytes);
}

void clear(void* device, std::size_t bytes) {
  if (bytes > 0)
    complete("fill", [&](cudaStream_t stream) { check(cudaMemsetAsync(device, 0, bytes, stream), "fill"); });
}

void repeat_value(void* device, std::size_t count, const void* host_value, std::size_t value_size) {
  if (count == 0) return;
  // A first run from the host, then doubling on the device: no kernel, so plain C++ files can fill any type.
  std::vector<char> run(std::min(count, 65536 / value_size + 1) * value_size);
  for (std::size_t at = 0; at < run.size(); at += value_size) std::memcpy(&run[at], host_value, value_size);
  auto* const to = static_cast<char*>(device);
  const std::size_t bytes = count * value_size;
  complete("fill", [&](cudaStream_t stream) {
    check(cudaMemcpyAsync(to, run.data(), run.size(), cudaMemcpyHostToDevice, stream), "fill");
    for (std::size_t done = run.size(); done < bytes; done *= 2) {
      check(cudaMemcpyAsync(to + done, to, std::min(done, bytes - done), cudaMemcpyDeviceToDevice, stream), "fill");
    }
  });
}

void require_reachable(const char* call, const void* pointer) {
  card::current(call);  // With no context, a thread can reach nothing.
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), call);
  if (attributes.type == cudaMemoryTypeUnregistered) {
    throw value_error(std::string(call) +
                      ": the pointer is to host memory, which the GPU cannot reach; copy it with to_device");
  }
  if (attributes.devicePointer == nullptr) {
    throw value_error(std::string(call) + ": the pointer is to the memory of GPU " + std::to_string(attributes.device) +
                      ", which the current one cannot reach");
  }
}

}  // namespace detail
}  // namespace weft

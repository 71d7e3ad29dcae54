// The `cuda` back end's memory: containers' allocations, transfers, and the default source of scratch.
#include "weft/core/memory.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "card.hpp"
#include "weft/core/errors.hpp"
#include "weft/core/policy.hpp"

namespace weft {
namespace {

using detail::card;
using detail::check;

struct pool final : memory_resource {
  void* allocate(std::size_t bytes, stream_t stream) override {
    return card::current("scratch").take("scratch", bytes, stream);
  }

  void deallocate(void* memory, std::size_t /*bytes*/, stream_t stream) noexcept override {
    const detail::outside_capture scope;
    // This fails only after the work on `stream` has, which the next checked call reports.
    if (cudaFreeAsync(memory, stream) != cudaSuccess) static_cast<void>(cudaGetLastError());
  }
};

/// Runs `queue(stream)` on the setup stream, and waits for it.
template <class Queue>
void complete(const char* call, const Queue& queue) {
  const detail::outside_capture scope;
  cudaStream_t stream = card::current(call).setup_stream();
  queue(stream);
  check(cudaStreamSynchronize(stream), call);
}

void transfer(const char* call, void* to, const void* from, std::size_t bytes) {
  complete(call,
           [&](cudaStream_t stream) { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), call); });
}

void transfer_after_queued_work(const char* call, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  card::current(call).wait_for_noted_work(call);
  transfer(call, to, from, bytes);
}

}  // namespace

memory_resource& default_resource() {
  static auto* const resource = new pool;  // Never destroyed, so that destructors of static objects can still call.
  return *resource;
}

namespace detail {

std::shared_ptr<void> allocate(const char* call, std::size_t bytes) {
  if (bytes == 0) return {};
  card& home = card::current(call);
  std::shared_ptr<void> memory;
  complete(call, [&](cudaStream_t stream) {
    memory.reset(home.take(call, bytes, stream), [&home](void* given_up) { home.release(given_up); });
  });
  return memory;
}

std::size_t memory_capacity() { return card::current("memory").capacity(); }

void upload(void* device, const void* host, std::size_t bytes) {
  if (bytes > 0) transfer("to_device", device, host, bytes);
}

void download(void* host, const void* device, std::size_t bytes) {
  transfer_after_queued_work("to_host", host, device, bytes);
}

void duplicate(void* to, const void* from, std::size_t bytes) { transfer_after_queued_work("copy", to, from, bytes); }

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

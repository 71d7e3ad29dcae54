// The `cuda` back end's copies and fills, and its page-locked memory.
#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "../parallel.hpp"
#include "../staging.hpp"
#include "card.hpp"
#include "weft/detail/runtime/memory.hpp"
#include "weft/detail/runtime/shortage.hpp"

namespace weft::detail {
namespace {

/// Runs `queue(stream)` on a side stream, and waits for it.
template <class Queue>
void complete(const char* call, const Queue& queue) {
  const outside_capture scope;
  const side_stream stream(call);
  queue(stream.get());
  check(cudaStreamSynchronize(stream.get()), call);
}

/// CUDA stages pageable memory itself, but on one thread.
bool is_worth_staging(const char* call, const void* host, std::size_t bytes) {
  if (bytes < 4 * parcel_bytes || threads_up_to(2) == 1) return false;
  const outside_capture scope;
  card::current(call);
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, host), call);
  return attributes.type == cudaMemoryTypeUnregistered;
}

/// A view may borrow the very page-locked memory that it is copied from or to, and CUDA's copies must not overlap.
bool moves_within_host(void* to, const void* from, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(to);
  const auto second = reinterpret_cast<std::uintptr_t>(from);
  if (std::max(first, second) - std::min(first, second) >= bytes) return false;
  std::memmove(to, from, bytes);
  return true;
}

}  // namespace

void* allocate_pinned(const char* call, std::size_t bytes) {
  const outside_capture scope;
  card::current(call);
  void* memory = nullptr;
  const cudaError_t status = cudaHostAlloc(&memory, bytes, cudaHostAllocPortable);
  if (status == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    throw out_of_memory(std::string(call) + ": cannot lock " + std::to_string(bytes) + " bytes of host memory");
  }
  check(status, call);
  return memory;
}

void free_pinned(void* memory) noexcept {
  const outside_capture scope;
  // It fails if CUDA is shutting down, or has failed for good.
  if (cudaFreeHost(memory) != cudaSuccess) static_cast<void>(cudaGetLastError());
}

std::shared_ptr<std::byte> lend_staging_buffer(const char* call) {
  card& home = card::current(call);
  try {
    return {home.lend_buffer(call), [&home](std::byte* buffer) { home.take_back(buffer); }};
  } catch (const out_of_memory&) {
    // Some systems cap locked memory, and a result must still be able to leave the card.
    return {new std::byte[parcel_bytes], std::default_delete<std::byte[]>()};
  }
}

std::function<void()> on_this_device(const char* call, std::function<void()> work) {
  return [call, &home = card::current(call), work = std::move(work)] { home.while_current(call, work); };
}

void transfer_bytes(const char* call, void* to, const void* from, std::size_t bytes) {
  complete(call,
           [&](cudaStream_t stream) { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), call); });
}

void transfer_runs(const char* call, std::byte* to, const std::byte* from, const pitched_runs& runs) {
  if (runs.count == 1 || std::max(runs.from_pitch, runs.to_pitch) > INT_MAX) {  // CUDA's greatest pitch.
    for (std::size_t n = 0; n < runs.count; ++n)
      transfer_bytes(call, to + n * runs.to_pitch, from + n * runs.from_pitch, runs.bytes);
    return;
  }
  complete(call, [&](cudaStream_t stream) {
    check(
        cudaMemcpy2DAsync(to, runs.to_pitch, from, runs.from_pitch, runs.bytes, runs.count, cudaMemcpyDefault, stream),
        call);
  });
}

void upload(void* device, const void* host, std::size_t bytes) {
  constexpr const char* call = "to_device";
  if (bytes == 0 || moves_within_host(device, host, bytes)) return;
  if (!is_worth_staging(call, host, bytes)) return transfer_bytes(call, device, host, bytes);
  upload_parcels(call, device, bytes, 1, [&](std::size_t first, std::size_t count, std::byte* to) {
    std::memcpy(to, static_cast<const std::byte*>(host) + first, count);
  });
}

void download(void* host, const void* device, std::size_t bytes) {
  constexpr const char* call = "to_host";
  finish_queued_work(call);
  deliver_any_fault();
  if (bytes == 0 || moves_within_host(host, device, bytes)) return;
  if (!is_worth_staging(call, host, bytes)) return transfer_bytes(call, host, device, bytes);
  download_parcels(call, device, bytes, 1, [&](std::size_t first, std::size_t count, const std::byte* from) {
    std::memcpy(static_cast<std::byte*>(host) + first, from, count);
  });
}

void duplicate(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  finish_queued_work("copy");
  transfer_bytes("copy", to, from, bytes);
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

}  // namespace weft::detail

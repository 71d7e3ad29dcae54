// The `cuda` back end's errors, device queries and waits.
#include "weft/core/device.hpp"

#include <exception>
#include <string>

#include "card.hpp"
#include "weft/core/call.hpp"
#include "weft/core/errors.hpp"

namespace weft {

bool device_available() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count > 0;
  static_cast<void>(cudaGetLastError());
  return false;
}

std::string device_name() {
  cudaDeviceProp properties{};
  detail::check(cudaGetDeviceProperties(&properties, detail::card::current("device_name").ordinal()), "device_name");
  return properties.name;
}

void synchronize() { detail::card::current("synchronize").wait_for_noted_work("synchronize"); }

namespace detail {

void throw_cuda_error(cudaError_t status, const char* call) {
  static_cast<void>(cudaGetLastError());
  const std::string cause = std::string(cudaGetErrorString(status)) + " (" + cudaGetErrorName(status) + ")";
  if (status == cudaErrorInsufficientDriver || status == cudaErrorNoDevice || status == cudaErrorStubLibrary) {
    throw device_error(std::string(call) + ": no GPU can be used: " + cause +
                       "; to run without one, build Weft with -DWEFT_BACKEND=cpu");
  }
  throw device_error(std::string(call) + ": " + cause);
}

int multiprocessors() { return card::current("launch").multiprocessors(); }

void note_queued_work(stream_t stream) noexcept {
  try {
    card::current("stream").note(stream);
  } catch (const std::exception&) {
    // With no mark to wait for later, the only safe course is to wait now. If that fails too, so did the launch.
    if (cudaStreamSynchronize(stream) != cudaSuccess) static_cast<void>(cudaGetLastError());
  }
}

void call::wait_for(stream_t stream, const char* name) { check(cudaStreamSynchronize(stream), name); }

void call::clear(void* device, std::size_t bytes) const { check(cudaMemsetAsync(device, 0, bytes, stream_), name_); }

void call::fetch(void* host, const void* device, std::size_t bytes) const {
  check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream_), name_);
  wait_for(stream_, name_);
}

}  // namespace detail
}  // namespace weft

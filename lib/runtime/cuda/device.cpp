// The `cuda` back end's errors, device queries and waits.
#include "weft/core/device.hpp"

#include <exception>
#include <string>

#include "card.hpp"
#include "weft/core/errors.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft {

std::string device_name() {
  cudaDeviceProp properties{};
  detail::check(cudaGetDeviceProperties(&properties, detail::card::current("device_name").ordinal()), "device_name");
  return properties.name;
}

void synchronize() {
  detail::finish_queued_work("synchronize");
  detail::deliver_any_fault();
}

namespace detail {

void throw_cuda_error(cudaError_t status, const char* call) {
  static_cast<void>(cudaGetLastError());
  const std::string cause = std::string(cudaGetErrorString(status)) + " (" + cudaGetErrorName(status) + ")";
  if (status == cudaErrorInsufficientDriver || status == cudaErrorNoDevice || status == cudaErrorStubLibrary) {
    throw device_error(std::string(call) + ": no GPU can be used: " + cause +
                       "; to run without one, build Weft with -DWEFT_BACKEND=cpu");
  }
  if (status == cudaErrorNoKernelImageForDevice) {
    throw device_error(std::string(call) + ": " + cause + "; add this card to CMAKE_CUDA_ARCHITECTURES");
  }
  throw device_error(std::string(call) + ": " + cause);
}

int multiprocessors() { return card::current("launch").multiprocessors(); }

int capability() { return card::current("launch").capability(); }

fault_board& current_fault_board() { return card::current("view").faults(); }

// These fail only when there is no driver, which the next checked call reports.
outside_capture::outside_capture() noexcept {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode));
  mode_before_ = mode;
}

outside_capture::~outside_capture() {
  auto mode = static_cast<cudaStreamCaptureMode>(mode_before_);
  static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode));
}

side_stream::side_stream(const char* call)
    : home_(&card::current(call)), stream_(static_cast<card*>(home_)->lend_stream(call)) {}

side_stream::~side_stream() { static_cast<card*>(home_)->take_back(stream_); }

void note_queued_work(stream_t stream) noexcept {
  try {
    if (stream == cudaStreamLegacy) return;
    if (is_captured(stream, "stream")) {
      remember_capture();  // Whoever launches the graph queues that work.
    } else {
      card::current("stream").work().note(stream, "stream");
    }
  } catch (const std::exception&) {
    // With no mark to wait for later, the only safe course is to wait now. If that fails too, so did the launch.
    if (cudaStreamSynchronize(stream) != cudaSuccess) static_cast<void>(cudaGetLastError());
  }
}

void finish_queued_work(const char* call) { card::current(call).finish_work(call); }

queued_work_of_device::queued_work_of_device() noexcept {
  try {
    home_ = &card::current("view");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // With no device there will be no work.
  }
}

void queued_work_of_device::finish() const noexcept {
  try {
    if (home_ != nullptr) static_cast<card*>(home_)->finish_work("release");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // CUDA has failed or is shutting down, which the next checked call reports.
  }
}

void require_waitable(stream_t stream, const char* call) {
  if (!is_captured(stream, call)) return;
  throw value_error(std::string(call) +
                    ": this call waits for its result, and its stream is being captured; pass an output instead");
}

void finish_stream(stream_t stream, const char* call) {
  const outside_capture scope;
  require_waitable(stream, call);
  check(cudaStreamSynchronize(or_legacy(stream)), call);
  if (pool& memory = card::current(call).memory(); memory.is_stream_ordered()) memory.collect(call);
}

void call::clear(void* device, std::size_t bytes) const {
  check(cudaMemsetAsync(device, 0, bytes, or_legacy(stream_)), name_);
}

void call::fetch(void* host, const void* device, std::size_t bytes) const {
  require_waitable(stream_, name_);
  check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, or_legacy(stream_)), name_);
  wait_for(stream_, name_);
}

}  // namespace detail
}  // namespace weft

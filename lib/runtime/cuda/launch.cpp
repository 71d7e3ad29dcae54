// Launches kernels through the driver, which takes a tenth less time than the runtime's lookup of each one.
#include <string>

#include "card.hpp"
#include "driver.hpp"
#include "weft/detail/runtime/kernel_handle.hpp"

namespace weft::detail {

CUfunction kernel_handle::function(const char* call) {
  const card& here = card::current(call);
  if (home_ == &here) return function_;
  const outside_capture scope;
  home_ = nullptr;
  check(static_cast<cudaError_t>(find_(&function_)), call);
  if (shared_bytes_ > 48 * 1024) {
    int limit = 0;
    check(cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, here.ordinal()), call);
    if (shared_bytes_ > limit) {
      throw device_error(std::string(call) + ": a block needs " + std::to_string(shared_bytes_) +
                         " bytes of shared memory, but this card allows " + std::to_string(limit));
    }
    static const auto set_attribute = driver_function<decltype(cuFuncSetAttribute)>("cuFuncSetAttribute", call);
    check(set_attribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes_), call);
  }
  home_ = &here;
  return function_;
}

void kernel_handle::launch(const call& caller, unsigned blocks, void** arguments) {
  static const auto launch_kernel = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel", caller.name());
  check(launch_kernel(function(caller.name()), blocks, 1, 1, static_cast<unsigned>(threads_), 1, 1,
                      static_cast<unsigned>(shared_bytes_), caller.stream(), arguments, nullptr),
        caller.name());
}

}  // namespace weft::detail

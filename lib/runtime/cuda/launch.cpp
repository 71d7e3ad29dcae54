// Launches kernels through the driver, which takes a tenth less time than the runtime's lookup of each one.
#include <algorithm>
#include <string>
#include <utility>

#include "card.hpp"
#include "driver.hpp"
#include "loaded_kernels.hpp"
#include "weft/detail/runtime/kernel_handle.hpp"

namespace weft::detail {

bool has_machine_code(std::span<const int> architectures, const char* call) {
  const int here = card::current(call).capability();
  return std::ranges::any_of(architectures, [&](int built) { return built / 100 == here / 10 && built / 10 <= here; });
}

CUfunction kernel_handle::look_up(const char* call) {
  if (origin_.description != nullptr && !has_machine_code(origin_.architectures, call)) {
    try {
      const loaded_kernel loaded = load_kernel(*origin_.description, call);
      news_ = loaded.news;
      return loaded.function;
    } catch (const error&) {
      if (origin_.find == nullptr) throw;
      news_ = "compiled by the driver";
    }
  }
  CUfunction found = nullptr;
  check(static_cast<cudaError_t>(origin_.find(&found)), call);
  return found;
}

CUfunction kernel_handle::function(const char* call) {
  const card& here = card::current(call);
  if (home_ == &here) return function_;
  const outside_capture scope;
  home_ = nullptr;
  function_ = look_up(call);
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
  if (news_ != nullptr) caller.took(std::exchange(news_, nullptr));
}

void kernel_handle::launch_body(const call& caller, const void* body, index grid_rows, index grid_cols) {
  constexpr index most_blocks = largest<int>;
  const index count = grid_rows * grid_cols;
  for (index first = 0; first < count; first += most_blocks) {
    void* arguments[] = {const_cast<void*>(body), &first, &grid_cols};
    launch(caller, static_cast<unsigned>(min_of(count - first, most_blocks)), arguments);
  }
}

}  // namespace weft::detail

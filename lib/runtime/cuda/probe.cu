// Whether the library has code for the current card.
#include "weft/core/device.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft {
namespace {

__global__ void probe() {}

}  // namespace

bool device_available() {
  const detail::outside_capture scope;
  cudaFuncAttributes attributes{};
  if (cudaFuncGetAttributes(&attributes, probe) == cudaSuccess) return true;
  static_cast<void>(cudaGetLastError());
  return false;
}

}  // namespace weft

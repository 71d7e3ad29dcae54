// Says what Weft runs on. A `cuda` build with no usable GPU exits with 77, which the tests take as a reason to skip.
#include <iostream>
#include <weft/core/device.hpp>

int main() {
  if (!weft::device_available()) {
    std::cerr << "This is a cuda build, and no GPU can be used.\n";
    return 77;
  }
#ifdef WEFT_BACKEND_CUDA
  std::cout << "Running on the GPU: " << weft::device_name() << '\n';
#else
  std::cout << "Running on the cpu back end\n";
#endif
}

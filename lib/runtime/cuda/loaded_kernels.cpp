#include "loaded_kernels.hpp"

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "../../compiler/obtain.hpp"
#include "../../compiler/source.hpp"
#include "driver.hpp"

namespace weft::detail {
namespace {

/// A CUkernel belongs to no context, so it serves every card of its kind and outlives cudaDeviceReset.
struct entry {
  std::mutex mutex;
  cudaKernel_t kernel = nullptr;
};

entry& entry_for(const std::string& source, int architecture) {
  struct table {
    std::mutex mutex;
    std::map<std::pair<int, std::string>, entry> entries;
  };
  static auto* const all = new table;  // Never destroyed, for the destructors of static objects.
  const std::scoped_lock lock(all->mutex);
  return all->entries[{architecture, source}];
}

}  // namespace

loaded_kernel load_kernel(const kernel_description& description, const char* call) {
  static const auto function_of = driver_function<decltype(cuKernelGetFunction)>("cuKernelGetFunction", call);
  const std::string source = compiler::source_of(description);
  entry& found = entry_for(source, capability());
  const std::scoped_lock lock(found.mutex);

  loaded_kernel result{};
  if (found.kernel == nullptr) {
    const auto [image, how] = compiler::obtain(source, capability(), call);
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, image.code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0), call);
    check(cudaLibraryGetKernel(&found.kernel, library, image.symbol.c_str()), call);
    result.news = how;
  }
  check(function_of(&result.function, found.kernel), call);
  return result;
}

}  // namespace weft::detail

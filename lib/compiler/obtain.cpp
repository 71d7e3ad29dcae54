#include "obtain.hpp"

#include <utility>

#include "disk_cache.hpp"

namespace weft::detail::compiler {

obtained_image obtain(const std::string& source, int capability, const char* call) {
  const std::string key = compilation_key(source, capability);
  const disk_cache cache(cache_folder());
  if (auto found = cache.find(key)) return {std::move(*found), "from the kernel cache"};
  kernel_image image = compile(source, capability, call);
  const bool is_stored = cache.store(key, image);
  return {std::move(image), is_stored ? "compiled by NVRTC" : "compiled by NVRTC (not cached)"};
}

}  // namespace weft::detail::compiler

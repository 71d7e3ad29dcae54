#include "host.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace weft::detail {

std::size_t host_capacity() {
  const auto bytes = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  std::size_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(bytes, limit) : bytes;
}

}  // namespace weft::detail

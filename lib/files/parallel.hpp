// Shares the reading of a large file among threads.
#pragma once

#include <sched.h>

#include <algorithm>
#include <future>
#include <vector>

#include "weft/core/config.hpp"

namespace weft::detail::files {

/// As many threads as are worth starting for this many entries.
inline int threads_for(index entries) {
  cpu_set_t usable;
  const int cores = ::sched_getaffinity(0, sizeof(usable), &usable) == 0 ? CPU_COUNT(&usable) : 1;
  return static_cast<int>(std::clamp<index>(entries >> 15, 1, std::min(cores, 16)));
}

/// Calls `work(n)` for each n below `count`, together if threads can be had. Throws what the lowest n threw.
template <class Work>
void in_parallel(int count, const Work& work) {
  std::vector<std::future<void>> others;
  for (int n = 1; n < count; ++n) others.push_back(std::async(std::launch::async | std::launch::deferred, work, n));
  work(0);
  for (auto& other : others) other.get();
}

}  // namespace weft::detail::files

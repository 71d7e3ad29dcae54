// How the examples time a call.
#pragma once

#include <chrono>
#include <weft/core/device.hpp>

/// The milliseconds that `work` takes the second time it runs. The first run loads kernels and grows the memory pool.
template <class Work>
double milliseconds(const Work& work) {
  work();
  weft::synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  weft::synchronize();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

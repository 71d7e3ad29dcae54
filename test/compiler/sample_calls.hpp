#pragma once

#include <vector>

#include "weft/detail/runtime/kernel_handle.hpp"

/// Every kernel that sample_calls.cpp could launch.
inline std::vector<const weft::detail::kernel_description*>& sample_kernels() {
  static std::vector<const weft::detail::kernel_description*> all;
  return all;
}

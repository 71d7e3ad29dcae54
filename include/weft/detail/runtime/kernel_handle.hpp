// A kernel, made ready for the card that it last ran on.
#pragma once

#include "weft/detail/runtime/call.hpp"

struct CUfunc_st;  // NOLINT(readability-identifier-naming)

namespace weft::detail {

/// Each host thread keeps its own, so a launch takes no lock.
class kernel_handle {
 public:
  /// Looks the kernel up, and returns CUDA's status. Each shared library has a CUDA runtime of its own, which knows
  /// only that library's kernels, so this must be compiled where the kernel is.
  using finder = int (*)(CUfunc_st** found);

  constexpr kernel_handle(finder find, int threads, int shared_bytes)
      : find_(find), threads_(threads), shared_bytes_(shared_bytes) {}

  /// The kernel on the current card. Throws device_error if the card has too little shared memory for it.
  CUfunc_st* function(const char* call);

  void launch(const call& caller, unsigned blocks, void** arguments);

 private:
  finder find_;
  int threads_;
  int shared_bytes_;
  const void* home_ = nullptr;
  CUfunc_st* function_ = nullptr;
};

}  // namespace weft::detail

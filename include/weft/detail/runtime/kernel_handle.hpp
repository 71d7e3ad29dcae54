// A kernel, made ready for the card that it last ran on.
#pragma once

#include <span>

#include "weft/detail/runtime/call.hpp"
#include "weft/detail/runtime/type_text.hpp"

struct CUfunc_st;  // NOLINT(readability-identifier-naming)

namespace weft::detail {

/// A block_kernel, as NVRTC is asked for it.
struct kernel_description {
  const type_text* grid;
  const type_text* body;
  std::size_t body_bytes;
  std::size_t shared_bytes;
};

/// Whether any of these architectures, numbered as 900 is, has machine code that the current card runs.
bool has_machine_code(std::span<const int> architectures, const char* call);

/// Where a kernel's code can come from. With both sources, NVRTC serves the cards that nvcc left only PTX for: it
/// compiles the one kernel, where the driver would compile the whole file.
struct kernel_origin {
  /// Looks up nvcc's kernel, and returns CUDA's status. Each shared library has a CUDA runtime of its own, which knows
  /// only that library's kernels, so this must be compiled where the kernel is.
  int (*find)(CUfunc_st** found) = nullptr;
  const kernel_description* description = nullptr;
  std::span<const int> architectures = {};  ///< For which nvcc made machine code.
};

/// Each host thread keeps its own, so a launch takes no lock.
class kernel_handle {
 public:
  constexpr kernel_handle(kernel_origin origin, int threads, int shared_bytes)
      : origin_(origin), threads_(threads), shared_bytes_(shared_bytes) {}

  /// The kernel on the current card. Throws device_error if the card has too little shared memory for it, and error if
  /// it does not compile.
  CUfunc_st* function(const char* call);

  void launch(const call& caller, unsigned blocks, void** arguments);

  /// Launches a block_kernel, in several grids if one cannot hold its blocks.
  void launch_body(const call& caller, const void* body, index grid_rows, index grid_cols);

 private:
  CUfunc_st* look_up(const char* call);

  kernel_origin origin_;
  int threads_;
  int shared_bytes_;
  const void* home_ = nullptr;
  CUfunc_st* function_ = nullptr;
  const char* news_ = nullptr;  ///< For the trace of the next launch.
};

}  // namespace weft::detail

// Defines the jobs that detail/dispatch/compiled.hpp declares, with every policy's path.
#pragma once

#include "weft/detail/dispatch/run.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {

template <class Job>
void run_as_chosen(call& caller, const Job& job) {
#ifdef WEFT_BACKEND_CUDA
  if constexpr (!reads_product<Job>) {
    // To run one of Thrust's kernels from PTX, the driver would compile every kernel of the file.
    if (caller.chosen() == choice::library &&
        !has_machine_code(architecture_list<WEFT_MACHINE_CODE_FOR>::all, caller.name())) {
      return run_without_thrust(caller, job);
    }
  }
#endif
  switch (caller.chosen()) {
    case choice::library: return run_here<choice::library>(caller, job);
    case choice::custom: return run_here<choice::custom>(caller, job);
    case choice::portable: return run_here<choice::portable>(caller, job);
    case choice::automatic: return run_here<choice::automatic>(caller, job);
  }
}

}  // namespace weft::detail

#define WEFT_DEFINE(...) \
  void run_compiled(call& caller, const __VA_ARGS__& job) { run_as_chosen(caller, job); }

// Takes a job to the path that its policy names.
#pragma once

#include "weft/detail/dispatch/compiled.hpp"

namespace weft::detail {

/// An algorithm overloads this if `automatic` has more to weigh than which back end it is on.
template <class Job>
void run_automatic(call& owner, const Job& job) {
  if constexpr (on_gpu) {
    run_custom(owner, job);
  } else {
    run_library(owner, job);
  }
}

/// An algorithm overloads this if `custom` has kernels that only some cards run.
template <class Job>
void run_portable(call& owner, const Job& job) {
  run_custom(owner, job);
}

inline namespace WEFT_PER_COMPILER {

/// Runs a job that reads a product. Its name tells anyone who has not included the header that defines it.
template <class Job>
struct include_weft_algorithms_product_views_hpp;

/// Compiles the one path that Choice names into this file. Each algorithm's header supplies the overloads.
template <choice Choice, class Job>
void run_here(call& owner, const Job& job) {
  if constexpr (holds_product<Job>) {
    include_weft_algorithms_product_views_hpp<Job>::template run<Choice>(owner, job);
  } else if constexpr (!WEFT_COMPILES_KERNELS) {
    static_assert(never<Job>, "weft: this call is not compiled into the library; use nvcc for this file (name it .cu)");
  } else if constexpr (Choice == choice::library) {
    run_library(owner, job);
  } else if constexpr (Choice == choice::automatic) {
    run_automatic(owner, job);
  } else if constexpr (Choice == choice::portable) {
    run_portable(owner, job);
  } else {
    run_custom(owner, job);
  }
}

template <choice Choice, class Job>
void run(call& owner, const Job& job) {
  if constexpr (requires { run_compiled(owner, job); }) {
    run_compiled(owner, job);
  } else {
    run_here<Choice>(owner, job);
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

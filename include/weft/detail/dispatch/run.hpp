// Takes a job to the path that its policy names.
#pragma once

#include "weft/detail/dispatch/compiled.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

/// An algorithm overloads this if `automatic` has more to weigh than which back end it is on.
template <class Job>
void run_automatic(call& caller, const Job& job) {
  if constexpr (on_gpu) {
    run_custom(caller, job);
  } else if constexpr (requires { run_on_host(caller, job); }) {
    run_on_host(caller, job);
  } else {
    run_library(caller, job);
  }
}

/// An algorithm overloads this if `custom` has kernels that only some cards run.
template <class Job>
void run_portable(call& caller, const Job& job) {
  run_custom(caller, job);
}

/// Thrust cannot be compiled at run time, so there `library` has only Weft's own kernel.
template <class Job>
void run_instead_of_thrust(call& caller, const Job& job) {
  caller.took("no compiled instance");
  run_custom(caller, job);
}

/// An algorithm overloads this if a library can do some of its jobs with no Thrust.
template <class Job>
void run_without_thrust(call& caller, const Job& job) {
  run_instead_of_thrust(caller, job);
}

/// Instantiates the one path that Choice names in this file. Each algorithm's header supplies the overloads.
template <choice Choice, class Job>
void run_here(call& caller, const Job& job) {
  if constexpr (reads_product<Job>) {
    static_assert(
        requires { run_reading_products<Choice>(caller, job); },
        "weft: to read a product view, include weft/algorithms/product_views.hpp");
    run_reading_products<Choice>(caller, job);
  } else if constexpr (Choice == choice::library && !WEFT_COMPILES_KERNELS) {
    run_without_thrust(caller, job);
  } else if constexpr (Choice == choice::library) {
    run_library(caller, job);
  } else if constexpr (Choice == choice::automatic) {
    run_automatic(caller, job);
  } else if constexpr (Choice == choice::portable) {
    run_portable(caller, job);
  } else {
    run_custom(caller, job);
  }
}

template <choice Choice, class Job>
void run(call& caller, const Job& job) {
  if constexpr (requires { run_compiled(caller, job); }) {
    run_compiled(caller, job);
  } else {
    run_here<Choice>(caller, job);
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

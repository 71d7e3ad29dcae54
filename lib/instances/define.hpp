// Defines the jobs that detail/dispatch/compiled.hpp declares, with every policy's path.
#pragma once

#include "weft/detail/dispatch/run.hpp"

namespace weft::detail {

template <class Job>
void run_as_chosen(call& owner, const Job& job) {
  switch (owner.chosen()) {
    case choice::library: return run_here<choice::library>(owner, job);
    case choice::custom: return run_here<choice::custom>(owner, job);
    case choice::portable: return run_here<choice::portable>(owner, job);
    case choice::automatic: return run_here<choice::automatic>(owner, job);
  }
}

}  // namespace weft::detail

#define WEFT_DEFINE(...) \
  void run_compiled(call& owner, const __VA_ARGS__& job) { run_as_chosen(owner, job); }

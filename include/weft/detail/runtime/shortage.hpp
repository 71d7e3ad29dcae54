// Running out of memory, and making do with less.
#pragma once

#include "weft/core/config.hpp"
#include "weft/core/errors.hpp"

namespace weft::detail {

/// The device_error of Weft's own memory. What a user's resource throws for itself is never tried again.
struct out_of_memory : device_error {
  using device_error::device_error;
};

/// Calls `attempt(budget)`, and again with half as many bytes for as long as it runs out, down to `least`.
/// An attempt that runs out must leave nothing that would spoil the next.
template <class Attempt>
void within_free_memory(index budget, index least, const Attempt& attempt) {
  for (;; budget /= 2) {
    try {
      return attempt(budget);
    } catch (const out_of_memory&) {
      if (budget <= least) throw;
    }
  }
}

/// Calls `attempt()`, and returns false if that runs out of memory, so that a path which needs less can be taken.
template <class Attempt>
bool fits_in_memory(const Attempt& attempt) {
  try {
    attempt();
    return true;
  } catch (const out_of_memory&) {
    return false;
  }
}

}  // namespace weft::detail

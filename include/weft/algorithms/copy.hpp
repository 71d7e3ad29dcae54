// weft::copy.
#pragma once

#include "weft/containers/storage.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/library/copy.hpp"
#endif

namespace weft {

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void copy(...) = delete;

/// Converts each element of `from` into `to`, which may overlap it. Throws shape_error unless the shapes match.
template <policy P, operand From, operand To>
void copy(const P& policy, const From& from, To&& to) {
  detail::copy_view("copy", policy, detail::to_input(from), detail::to_output(to));
}

template <operand From, operand To>
void copy(const From& from, To&& to) {
  weft::copy(automatic, from, to);
}

}  // namespace weft

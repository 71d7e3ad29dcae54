// How containers and views refuse `for (x : v)`, which would read device memory on the host.
#pragma once

#include "weft/detail/device/std.hpp"

namespace weft::detail {

/// The error of such a loop shows this name.
struct loop_over_to_host_or_give_thrust_weft_begin {
  void operator()() const = delete;
};

}  // namespace weft::detail

// Members `begin` and `end` that cannot be called. A range-for tries them before weft::begin, and type traits see no
// range. nvcc passes over members that are not functions, and Clang's error does not show a template's arguments.
// clang-format off
#ifdef __NVCC__
#define WEFT_REFUSE_HOST_LOOPS \
  template <class Advice = ::weft::detail::loop_over_to_host_or_give_thrust_weft_begin> \
  Advice* begin() const = delete; \
  template <class Advice = ::weft::detail::loop_over_to_host_or_give_thrust_weft_begin> \
  Advice* end() const = delete
#else
#define WEFT_REFUSE_HOST_LOOPS \
  static constexpr ::weft::detail::loop_over_to_host_or_give_thrust_weft_begin begin{}, end{}
#endif
// clang-format on

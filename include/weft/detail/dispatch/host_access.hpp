// How containers and views refuse what would read device memory on the host: `for (x : v)`, `v[0]` and `if (a == b)`.
#pragma once

#include "weft/detail/device/std.hpp"

namespace weft::detail {

// The errors show these names.
struct use_weft_get_or_set_or_to_host {};
struct ask_for_one_bool_with_weft_equal_or_all_of_or_any_of {};
struct loop_over_to_host_or_give_thrust_weft_begin {
  void operator()() const = delete;
};

}  // namespace weft::detail

#define WEFT_REFUSE_HOST_INDEXING                                          \
  template <class Advice = ::weft::detail::use_weft_get_or_set_or_to_host> \
  Advice& operator[](std::int64_t) const = delete;                         \
  template <class Advice = ::weft::detail::use_weft_get_or_set_or_to_host> \
  Advice& operator()(std::int64_t, std::int64_t) const = delete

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

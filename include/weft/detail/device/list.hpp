// Values side by side. std::tuple would do, but is not trivially copyable.
#pragma once

#include "weft/detail/device/std.hpp"

namespace weft::detail {

template <class... Ts>
struct list {};

template <class T, class... Rest>
struct list<T, Rest...> {
  T first;
  list<Rest...> rest;
};

constexpr list<> list_of() { return {}; }

template <class T, class... Rest>
constexpr list<T, Rest...> list_of(const T& first, const Rest&... rest) {
  return {first, list_of(rest...)};
}

/// `use(values...)`, on the host.
template <class Use, class... Ts, class... Taken>
auto unpack(const list<Ts...>& values, const Use& use, const Taken&... taken) {
  if constexpr (sizeof...(Ts) == 0) {
    return use(taken...);
  } else {
    return unpack(values.rest, use, taken..., values.first);
  }
}

}  // namespace weft::detail

// How every algorithm writes its output: safely when it overlaps an input, and in any type.
#pragma once

#include <limits>
#include <string>
#include <type_traits>

#include "weft/core/errors.hpp"
#include "weft/core/view.hpp"
#include "weft/detail/dispatch/copy_elements.hpp"
#include "weft/detail/dispatch/functor_memory.hpp"
#include "weft/detail/runtime/region.hpp"

namespace weft::detail {

/// How an algorithm's output element depends on its inputs.
enum class reads { same_position, anywhere };

/// Walks an input for anything that writing one region could change before it is read.
struct clobber_search {
  region written;
  address_range allocation;
  bool element_for_element;  ///< An input that coincides with `written` is safe.
  bool found = false;

  void memory(const region& read, placement at) {
    found = found || (may_meet(written, read) && !(element_for_element && at.in_place && coincide(written, read)));
  }

  template <class F>
  void functor(const F& f) {
    if constexpr (!std::is_empty_v<F>) found = found || may_read(f, {span_of(written), allocation});
  }
};

template <int Rank, class Access>
void search_input(const view<Rank, Access>& in, clobber_search& search) {
  walk(in.access(), in.shape(), [&](const auto& x, [[maybe_unused]] extent shape, [[maybe_unused]] placement at) {
    if constexpr (requires { x.memory(shape); }) search.memory(x.memory(shape), at);
    if constexpr (requires { x.functor(); }) search.functor(x.functor());
  });
}

template <class F>
void search_input(const F& functor, clobber_search& search) {
  search.functor(functor);
}

/// Whether writing `out` could change what `in`, a view or a functor, has still to read.
template <class Out, class In>
bool clobbers(const Out& out, const In& in, reads pattern) {
  bool found = false;
  auto each_written = [&](const region& written, placement at) {
    clobber_search search{written, out.owner().allocation(), pattern == reads::same_position && at.in_place};
    search_input(in, search);
    found = found || search.found;
  };
  for_each_region(out.access(), out.shape(), each_written);
  return found;
}

/// Throws value_error if two outputs of one call share an element.
template <class First, class Second>
void require_separate_outputs(const char* name, const First& first, const Second& second) {
  auto each_of_first = [&](const region& a, placement /*at*/) {
    auto each_of_second = [&](const region& b, placement /*at*/) { require_separate(name, a, b); };
    for_each_region(second.access(), second.shape(), each_of_second);
  };
  for_each_region(first.access(), first.shape(), each_of_first);
}

/// Throws value_error unless an output of T holds every position in a line of `length` exactly.
template <class T>
void require_room_for_positions([[maybe_unused]] const char* name, [[maybe_unused]] index length) {
  if constexpr (real_number<T>) {
    constexpr int digits =
        !half_like<T> ? std::numeric_limits<computed_t<T>>::digits : (std::same_as<T, __half> ? 11 : 8);
    constexpr index last =
        digits >= 63 ? largest<index> : (index{1} << min_of(digits, 62)) - (std::integral<T> ? 1 : 0);
    if (length - 1 <= last) return;
    throw value_error(std::string(name) + ": positions go up to " + std::to_string(length - 1) +
                      ", but the output holds them only up to " + std::to_string(last) + "; use one of weft::index");
  }
}

/// Whether an algorithm reads what its output held before.
enum class output_is { replaced, updated };

/// Calls `write(accessor)` with the view `out`, or with a temporary that is then copied to it, so that the result is
/// as if all `inputs`, which are views and functors, had read their memory first. Does nothing if `out` is empty.
template <choice Choice, output_is Use = output_is::replaced, class Out, class Write, class... Inputs>
void write_without_overlap(call& caller, const Out& out, reads pattern, const Write& write, const Inputs&... inputs) {
  using value = typename Out::value_type;
  if (out.size() == 0) return;
  auto require_distinct = [&](const region& written, placement /*at*/) {
    require_distinct_elements(caller.name(), written);
  };
  for_each_region(out.access(), out.shape(), require_distinct);

  if constexpr (std::is_invocable_v<Write, typename Out::access_type>) {
    if (!(clobbers(out, inputs, pattern) || ...)) return write(out.access());
  }
  if constexpr (sizeof...(Inputs) > 0) {
    const scratch<value> memory(caller, out.size());
    const strided<value> temporary{memory.data(), out.shape().cols, 1};
    caller.took("through a temporary");
    if constexpr (Use == output_is::updated)
      copy_elements<Choice>(caller, read_only(out.access()), temporary, out.shape());
    write(temporary);
    copy_elements<Choice>(caller, read_only(temporary), out.access(), out.shape());
  }
}

/// write_without_overlap() for a job that writes strided T. An output of another type gets a converted copy.
template <choice Choice, class T, class Out, class Write, class... Inputs>
void write_as(call& caller, const Out& out, reads pattern, const Write& write, const Inputs&... inputs) {
  if constexpr (std::same_as<T, typename Out::value_type>) {
    write_without_overlap<Choice>(caller, out, pattern, [&](const strided<T>& to) { write(to); }, inputs...);
  } else {
    const auto write_and_convert = [&](const auto& to) {
      const scratch<T> memory(caller, out.size());
      const strided<T> temporary{memory.data(), out.shape().cols, 1};
      write(temporary);
      copy_elements<Choice>(caller, read_only(temporary), to, out.shape());
    };
    write_without_overlap<Choice>(caller, out, pattern, write_and_convert);
  }
}

}  // namespace weft::detail

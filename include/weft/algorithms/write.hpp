// How every algorithm writes its output: safely when it overlaps an input, and in a type that a job has.
#pragma once

#include <type_traits>

#include "weft/algorithms/copy_elements.hpp"
#include "weft/core/region.hpp"

namespace weft::detail {

/// How an algorithm's output element depends on its inputs.
enum class reads { same_position, anywhere };

/// Whether writing `out` could change an element of `in` that is still to be read.
template <class Out, class In>
bool clobbers(const Out& out, const In& in, reads pattern) {
  bool found = false;
  auto each_written = [&](const region& written, placement written_at) {
    auto each_read = [&](const region& read, placement read_at) {
      const bool same =
          pattern == reads::same_position && written_at.in_place && read_at.in_place && coincide(written, read);
      found = found || (!same && may_meet(written, read));
    };
    in.access().walk(in.shape(), {}, each_read);
  };
  out.access().walk(out.shape(), {}, each_written);
  return found;
}

/// Whether an algorithm reads what its output held before.
enum class output_is { replaced, updated };

/// Calls `write(accessor)` with the view `out`, or with a temporary that is then copied to it, so that the result is
/// as if all `inputs` were read first. Does nothing if `out` is empty.
template <choice Choice, output_is Use = output_is::replaced, class Out, class Write, class... Inputs>
void write_without_overlap(call& owner, const Out& out, reads pattern, const Write& write, const Inputs&... inputs) {
  using value = typename Out::value_type;
  if (out.size() == 0) return;
  auto require_distinct = [&](const region& written, placement /*at*/) {
    require_distinct_elements(owner.name(), written);
  };
  out.access().walk(out.shape(), {}, require_distinct);

  if constexpr (std::is_invocable_v<Write, typename Out::access_type>) {
    if (!(clobbers(out, inputs, pattern) || ...)) return write(out.access());
  }
  if constexpr (sizeof...(Inputs) > 0) {
    const scratch<value> memory(owner, out.size());
    const strided<value> temporary{memory.data(), out.shape().cols, 1};
    owner.took("through a temporary");
    if constexpr (Use == output_is::updated)
      copy_elements<Choice>(owner, read_only(out.access()), temporary, out.shape());
    write(temporary);
    copy_elements<Choice>(owner, read_only(temporary), out.access(), out.shape());
  }
}

/// write_without_overlap() for a job that writes strided T. An output of another type gets a converted copy.
template <choice Choice, class T, class Out, class Write, class... Inputs>
void write_as(call& owner, const Out& out, reads pattern, const Write& write, const Inputs&... inputs) {
  if constexpr (std::same_as<T, typename Out::value_type>) {
    write_without_overlap<Choice>(owner, out, pattern, [&](const strided<T>& to) { write(to); }, inputs...);
  } else {
    const auto write_and_convert = [&](const auto& to) {
      const scratch<T> memory(owner, out.size());
      const strided<T> temporary{memory.data(), out.shape().cols, 1};
      write(temporary);
      copy_elements<Choice>(owner, read_only(temporary), to, out.shape());
    };
    write_without_overlap<Choice>(owner, out, pattern, write_and_convert);
  }
}

/// The types that the library has conversions between.
template <class T>
concept common_number = one_of<T, float, double, std::int32_t, std::int64_t>;

/// What a job that computes T writes for an output of Out: Out itself, unless that would give up a compiled job.
template <class T, class Out>
using written_t = std::conditional_t<common_number<T> && common_number<Out>, T, Out>;

inline namespace WEFT_PER_COMPILER {

/// Runs the job `make(from)`, which computes in Wide. The library has the rarer jobs only for inputs that are Wide
/// already, so a file that nvcc does not compile converts the input first.
template <choice Choice, class Wide, class From, class Make>
void run_at_width(call& owner, const From& from, extent shape, const Make& make) {
  constexpr bool can_convert = is_strided<From> && common_number<typename From::value_type> && common_number<Wide>;
  if constexpr ((on_gpu && WEFT_COMPILES_KERNELS) || !can_convert || requires { run_compiled(owner, make(from)); }) {
    run<Choice>(owner, make(from));
  } else {
    const scratch<Wide> memory(owner, shape.size());
    const strided<Wide> wide{memory.data(), shape.cols, 1};
    copy_elements<Choice>(owner, from, wide, shape);
    run<Choice>(owner, make(read_only(wide)));
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

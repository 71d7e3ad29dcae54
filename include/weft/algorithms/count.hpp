// weft::count_if, weft::any_of, weft::all_of, weft::none_of, weft::find_if and weft::equal.
#pragma once

#include "weft/algorithms/reduce.hpp"
#include "weft/detail/dispatch/masks.hpp"
#include "weft/views/operators.hpp"

namespace weft {
namespace detail {

template <choice Choice, class Masks, class Out>
void write_counts(call& caller, const Masks& masks, const Out& out) {
  require_room_for_positions<typename Out::value_type>(caller.name(), to_fold_input(masks).length() + 1);
  write_folds<Choice, index>(caller, masks, out, index{0}, plus{});
}

template <choice Choice, class Masks, class Out>
void write_any(call& caller, const Masks& masks, const Out& out) {
  write_folds<Choice, bool>(caller, masks, out, false, maximum{});
}

template <choice Choice, class Masks, class Out>
void write_all(call& caller, const Masks& masks, const Out& out) {
  write_folds<Choice, bool>(caller, masks, out, true, minimum{});
}

template <choice Choice, class Masks, class Out>
void write_none(call& caller, const Masks& masks, const Out& out) {
  write_all<Choice>(caller, with_base(masks, [](const auto& mask) { return !mask; }), out);
}

template <choice Choice, class Masks, class Out>
void write_firsts(call& caller, const Masks& masks, const Out& out) {
  const index length = to_fold_input(masks).length();
  require_room_for_positions<typename Out::value_type>(caller.name(), length + 1);
  const auto write = [&]<class From>(const fold_input<From>& input, const strided<index>& to) {
    if (length == 0) return copy_elements<Choice>(caller, constant_access<index>{0}, to, out.shape());
    const scratch<bool> memory(caller, input.results());
    const store_extreme<bool> sink{{memory.data(), 0, 1}, to, {true}};
    run<Choice>(caller, extreme_job<From>{input.from, input.shape, input.whole, sink.fold, sink});
    const mapped_access<choose, strided<const bool>, strided<const index>, constant_access<index>> found_or_length{
        list_of(read_only(sink.values), read_only(to), constant_access<index>{length}), {}};
    copy_elements<Choice>(caller, found_or_length, to, out.shape());
  };
  write_reduction<Choice, index>(caller, masks, out, of_nothing::is_defined, write);
}

}  // namespace detail

#define WEFT_DEFINE_TEST(name, Result, write)                                                    \
  template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>          \
  void name(...) = delete;                                                                       \
  template <policy P, lines_or_operand X, operand Out, detail::parameter Pred = detail::truth>   \
  void name(const P& policy, const X& x, Out&& out, Pred pred = {}) {                            \
    detail::call caller(#name, policy, {detail::extent_of(detail::base_of(x))});                 \
    write<P::choice>(caller, detail::tested(x, pred), detail::to_output(out));                   \
  }                                                                                              \
  template <policy P, lines_or_operand X, detail::parameter Pred = detail::truth>                \
    requires(!lines_or_operand<Pred>)                                                            \
  [[nodiscard]] auto name(const P& policy, const X& x, Pred pred = {}) {                         \
    return detail::reduced<Result>(#name, policy, x, [&](detail::call& caller, const auto& to) { \
      write<P::choice>(caller, detail::tested(x, pred), to);                                     \
    });                                                                                          \
  }                                                                                              \
  template <lines_or_operand X, operand Out, detail::parameter Pred = detail::truth>             \
  void name(const X& x, Out&& out, Pred pred = {}) {                                             \
    weft::name(automatic, x, out, pred);                                                         \
  }                                                                                              \
  template <lines_or_operand X, detail::parameter Pred = detail::truth>                          \
    requires(!lines_or_operand<Pred>)                                                            \
  [[nodiscard]] auto name(const X& x, Pred pred = {}) {                                          \
    return weft::name(automatic, x, pred);                                                       \
  }

// Each is `name([policy,] x[, out][, pred])`, with outputs and results as for reduce(). With no predicate, the elements
// are the truth values. Every element is read, wherever the answer lies.

/// How many elements of each line pass.
WEFT_DEFINE_TEST(count_if, index, detail::write_counts)

/// Whether any does. It is false of an empty line, and the next two are true.
WEFT_DEFINE_TEST(any_of, bool, detail::write_any)
WEFT_DEFINE_TEST(all_of, bool, detail::write_all)
WEFT_DEFINE_TEST(none_of, bool, detail::write_none)

/// Where the first is, or the line's length if there is none. A whole matrix is counted in row-major order.
WEFT_DEFINE_TEST(find_if, index, detail::write_firsts)
#undef WEFT_DEFINE_TEST

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void equal(...) = delete;

/// Whether `a` and `b` have one shape, and `==` holds at every position. So it is false if either has a NaN.
template <policy P, operand A, operand B>
[[nodiscard]] bool equal(const P& policy, const A& a, const B& b) {
  using namespace detail;
  static_assert(rank_of<A> == rank_of<B>, "weft: the ranks differ; use views::flatten or as_matrix");
  if (extent_of(a) != extent_of(b)) return false;
  const auto same = zip("equal", equal_to{}, a, b);
  return reduced<bool>("equal", policy, same,
                       [&](call& caller, const auto& to) { write_all<P::choice>(caller, same, to); });
}

template <operand A, operand B>
[[nodiscard]] bool equal(const A& a, const B& b) {
  return weft::equal(automatic, a, b);
}

}  // namespace weft

// weft::copy_if and weft::nonzero. The size of the result depends on the data, so each returns it, and waits.
#pragma once

#include "weft/detail/dispatch/masks.hpp"
#include "weft/detail/dispatch/result.hpp"
#include "weft/detail/dispatch/select.hpp"
#include "weft/views/generate.hpp"
#include "weft/views/reshape.hpp"

namespace weft {

/// What nonzero() returns for a matrix.
struct coordinates {
  vector<index> rows;
  vector<index> cols;
};

namespace detail {

/// Stored elements as plain bits, so that one kernel serves every type of a size, and NVRTC need not know the type.
template <class X>
auto as_words_if_stored(const X& x) {
  if constexpr (is_strided<X>) {
    return as_words(x);
  } else if constexpr (is_flattened<X>) {
    return x.with_children(as_words_if_stored(read_only(x.x)));
  } else {
    return x;
  }
}

template <choice Choice, class Buffer, class Mask>
selection<Buffer> true_positions(call& caller, const Mask& mask, index guess) {
  return select<Choice, Buffer>(caller, mask.access(), generated_access<column_number>{}, mask.size(), guess);
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void copy_if(...) = delete;

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void nonzero(...) = delete;

/// The elements of `x` where `mask` is true, as a vector in row-major order. Throws shape_error unless the shapes
/// match.
template <policy P, operand X, operand Mask>
[[nodiscard]] vector<value_t<X>> copy_if(const P& policy, const X& x, const Mask& mask) {
  using namespace detail;
  static_assert(rank_of<X> == rank_of<Mask>, "weft: the ranks differ; to choose rows write copy_if(rows(m), mask)");
  require_same_shape("copy_if", {"the input", extent_of(x)}, {"the mask", extent_of(mask)});
  const auto items = to_input(views::flatten(x));
  const auto flags = tested(views::flatten(mask));
  call caller("copy_if", policy, {extent_of(x)});
  const waiting_call waiting("copy_if", policy.stream());
  const index guess = holds_product<typename decltype(flags)::access_type> ? 0 : items.size();
  return to_result<P::choice>(
      caller, select<P::choice, result_buffer<value_t<X>>>(caller, flags.access(), as_words_if_stored(items.access()),
                                                           items.size(), guess));
}

/// The elements that pass `pred`.
template <policy P, operand X, detail::parameter Pred>
  requires(!lines_or_operand<Pred>)
[[nodiscard]] vector<value_t<X>> copy_if(const P& policy, const X& x, Pred pred) {
  return weft::copy_if(policy, x, views::transform(x, pred));
}

/// The rows, or the columns, where `mask` is true. Throws shape_error unless it has an element for each.
template <policy P, class View, operand Mask>
[[nodiscard]] matrix<typename View::value_type> copy_if(const P& policy, const lines<View>& x, const Mask& mask) {
  using namespace detail;
  static_assert(rank_of<Mask> == 1, "weft: lines are chosen by a vector; reduce the mask with any_of or all_of");
  const auto input = to_line_input(x);
  require_shapes(extent_of(mask).cols == x.size(), "copy_if", {"the matrix", input.view.shape()},
                 {"the mask", extent_of(mask)},
                 x.are_columns() ? "each column needs an element" : "each row needs an element");
  matrix<typename View::value_type> result;
  call caller("copy_if", policy, {input.view.shape()});
  const waiting_call waiting("copy_if", policy.stream());
  const auto chosen = true_positions<P::choice, scratch_buffer<index>>(caller, tested(mask), x.size());
  const extent shape = oriented(extent{chosen.count, x.length()}, x.are_columns());
  result = make_result<typename View::value_type, 2>(shape);

  const auto copy_lines = [&]<class From>(const From& from, const auto& to) {
    const gathered_access<2, From, strided<const index>> lines{
        from, {chosen.buffer.data(), 0, 1}, input.shape(), chosen.count};
    copy_elements<P::choice>(caller, lines, input.turned(to), {chosen.count, x.length()});
  };
  if constexpr (is_strided<typename View::access_type>) {
    copy_lines(as_words(input.access()), as_words(result.as_view().access()));
  } else if constexpr (reaches_product<typename View::access_type>) {
    // Only these two let a product compute just the chosen lines.
    x.are_columns() ? copy_lines(transposed(input.view.access()), result.as_view().access())
                    : copy_lines(input.view.access(), result.as_view().access());
  } else {
    copy_lines(input.access(), result.as_view().access());
  }
  call::wait_for(policy.stream(), "copy_if");
  return result;
}

/// Where `mask` is true, in row-major order: a vector of positions, or for a matrix its `coordinates`. A mask over a
/// product view is computed a panel at a time.
template <policy P, operand Mask>
[[nodiscard]] auto nonzero(const P& policy, const Mask& mask) {
  using namespace detail;
  // On a host, memory that is never touched costs nothing.
  const index guess =
      on_gpu || rank_of<Mask> == 2 || holds_product<input_access_t<Mask>> ? 1 << 16 : extent_of(mask).size();
  const auto flags = tested(views::flatten(mask));
  [[maybe_unused]] coordinates result;
  call caller("nonzero", policy, {extent_of(mask)});
  const waiting_call waiting("nonzero", policy.stream());
  if constexpr (rank_of<Mask> == 1) {
    return to_result<P::choice>(caller, true_positions<P::choice, result_buffer<index>>(caller, flags, guess));
  } else {
    const auto chosen = true_positions<P::choice, scratch_buffer<index>>(caller, flags, guess);
    for (vector<index>* side : {&result.rows, &result.cols}) {
      *side = vector<index>(chosen.count, uninitialized);
      const mapped_access<coordinate_of, strided<const index>> from{
          list_of(strided<const index>{chosen.buffer.data(), 0, 1}), {extent_of(mask).cols, side == &result.rows}};
      copy_elements<P::choice>(caller, from, side->as_view().access(), vector_extent(chosen.count));
    }
    call::wait_for(policy.stream(), "nonzero");
    return result;
  }
}

template <lines_or_operand X, class MaskOrPred>
  requires(!policy<MaskOrPred>)
[[nodiscard]] auto copy_if(const X& x, const MaskOrPred& chooser) {
  return weft::copy_if(automatic, x, chooser);
}

template <operand Mask>
[[nodiscard]] auto nonzero(const Mask& mask) {
  return weft::nonzero(automatic, mask);
}

}  // namespace weft

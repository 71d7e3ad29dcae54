// weft::scatter.
#pragma once

#include "weft/detail/dispatch/ragged/paths.hpp"
#include "weft/detail/dispatch/ragged/sorted_keys.hpp"
#include "weft/detail/dispatch/write.hpp"
#include "weft/views/gather.hpp"
#include "weft/views/segments.hpp"

namespace weft {

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void scatter(...) = delete;

/// Copies element or row i of `x` to that of `out` which `indices[i]` names, and leaves the others. Of equal indices
/// the last wins. One that is out of range follows the rule for indices. `out` may overlap either input. Throws
/// shape_error unless each element or row has an index, and rows are as long as those of `out`.
template <policy P, operand X, operand Indices, operand Out>
void scatter(const P& policy, const X& x, const Indices& indices, Out&& out) {
  using namespace detail;
  constexpr int rank = rank_of<X>;
  static_assert(index_type<value_t<Indices>> && rank_of<Indices> == 1,
                "weft: scatter needs a vector of integer indices");
  static_assert(rank == rank_of<Out>, "weft: the ranks differ; use views::flatten or as_matrix");
  const auto input = to_input(x);
  const auto places = to_input(indices);
  const auto output = to_output(out);
  const extent shape = as_column_extent(input.shape());
  const index limit = as_column_extent(output.shape()).rows;
  call caller("scatter", policy, {input.shape(), output.shape()});
  require_shapes(places.size() == shape.rows, "scatter", {"the input", input.shape()}, {"the indices", places.shape()},
                 rank == 1 ? "each element needs an index" : "each row needs an index");
  require_shapes(rank == 1 || shape.cols == output.shape().cols, "scatter", {"the input", input.shape()},
                 {"the output", output.shape()}, "their rows must be equally long");
  require_choice("scatter", limit, places.size(), output.shape());
  if (shape.rows == 0) return;

  const auto write = [&](const auto& written) {
    with_stored_products<P::choice>(caller, input, places, [&]<class From, class At>(const From& from, const At& at) {
      sorted_keys sorted(caller, shape.rows, limit);
      const fault_kind kind = rank == 1 ? fault_kind::scattered_element : fault_kind::scattered_row;
      sort_pairs_of(caller, sorted, keys_in_order<At>{at}, own_position{}, {limit, kind_for<value_t<Indices>>(kind)});
      const auto copy_last = [&]<class Read, class To>(const Read& read, const To& to) {
        for_each_element(caller, shape.size(), scatter_last<Read, To>{read, to, shape, limit, sorted.pairs()});
      };
      const auto to = as_columns<rank>(written);
      if constexpr (is_strided<From> && std::same_as<decltype(to), const strided<value_t<X>>>) {
        copy_last(as_words(from), as_words(to));
      } else {
        copy_last(from, to);
      }
    });
  };
  write_without_overlap<P::choice, output_is::updated>(caller, output, reads::anywhere, write, input, places);
}

template <operand X, operand Indices, operand Out>
void scatter(const X& x, const Indices& indices, Out&& out) {
  weft::scatter(automatic, x, indices, out);
}

}  // namespace weft

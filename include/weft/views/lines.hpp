// weft::rows and weft::cols, and how an algorithm sees lines, a vector and a whole matrix as one thing.
#pragma once

#include <type_traits>
#include <utility>

#include "weft/core/operand.hpp"
#include "weft/detail/device/access/oriented.hpp"

namespace weft {

/// The rows or the columns of a matrix, for an algorithm to work on one by one. Like a view, it shares ownership.
template <class View>
class lines {
  static_assert(View::rank == 2, "weft: rows and cols need a matrix; use as_matrix on a vector");

 public:
  using value_type = typename View::value_type;

  lines(View matrix, bool are_columns) : matrix_(std::move(matrix)), are_columns_(are_columns) {}

  /// How many lines there are.
  index size() const { return are_columns_ ? matrix_.cols() : matrix_.rows(); }

  /// How many elements each has.
  index length() const { return are_columns_ ? matrix_.rows() : matrix_.cols(); }

  const View& base() const { return matrix_; }
  bool are_columns() const { return are_columns_; }

  WEFT_REFUSE_HOST_LOOPS;

 private:
  View matrix_;
  bool are_columns_;
};

template <operand M>
auto rows(M&& m) {
  return lines(detail::to_view(std::forward<M>(m)), false);
}

template <operand M>
auto cols(M&& m) {
  return lines(detail::to_view(std::forward<M>(m)), true);
}

namespace detail {

template <class X>
inline constexpr bool is_lines = false;
template <class View>
inline constexpr bool is_lines<lines<View>> = true;

}  // namespace detail

/// What rows() and cols() return, or a container or view, which is then one line.
template <class X>
concept lines_or_operand = detail::is_lines<std::remove_cvref_t<X>> || operand<X>;

namespace detail {

/// The container or view behind `x`.
template <lines_or_operand X>
auto& base_of(X& x) {
  if constexpr (is_lines<std::remove_const_t<X>>) {
    return x.base();
  } else {
    return x;
  }
}

template <class X>
using base_t = std::remove_cvref_t<decltype(base_of(std::declval<X&>()))>;

template <class X>
using element_t = value_t<base_t<X>>;

/// `change(base_of(x))`, as the same lines if `x` is lines.
template <lines_or_operand X, class Change>
auto with_base(const X& x, const Change& change) {
  if constexpr (is_lines<X>) {
    return lines(change(x.base()), x.are_columns());
  } else {
    return change(x);
  }
}

/// Whether an argument after an input of T is an output. A T itself is a value, even if that is a std::array.
template <class Argument, class T>
concept output_of = operand<Argument> && !std::is_same_v<std::remove_cvref_t<Argument>, T>;

template <class Argument, class X>
concept output_for = output_of<Argument, element_t<X>>;

/// What can stand in an init's place.
template <class Init>
concept init_argument = !policy<Init> && !is_lines<Init>;

/// An algorithm's input.
template <class View>
struct line_input {
  View view;
  bool are_columns;

  /// The input with each line as a row, which is how jobs take it.
  auto access() const { return oriented(view.access(), are_columns); }
  extent shape() const { return oriented(view.shape(), are_columns); }

  /// An output with the shape of `view`, turned as access() is.
  template <class T>
  strided<T> turned(const strided<T>& out) const {
    return oriented(out, are_columns);
  }
};

template <lines_or_operand X>
auto to_line_input(const X& x) {
  using input = line_input<decltype(to_input(base_of(x)))>;
  if constexpr (is_lines<X>) {
    return input{to_input(x.base()), x.are_columns()};
  } else {
    return input{to_input(x), false};
  }
}

/// to_line_input() for the algorithms that have no meaning for a whole matrix.
template <lines_or_operand X>
auto to_sequences(const X& x) {
  static_assert(is_lines<X> || rank_of<base_t<X>> == 1,
                "weft: this algorithm needs a vector or lines; use weft::rows, weft::cols or views::flatten");
  return to_line_input(x);
}

}  // namespace detail
}  // namespace weft

// The reductions of segments and groups. Each is a struct that declares the type of its `result` for elements of T and
// its parameters, and has a `write` with its fold and finish.
#pragma once

#include "weft/detail/dispatch/accumulators.hpp"
#include "weft/detail/dispatch/ragged/groups.hpp"
#include "weft/detail/dispatch/result.hpp"
#include "weft/views/lines.hpp"
#include "weft/views/segments.hpp"

namespace weft::detail {

template <ragged X>
inline constexpr int ragged_rank = std::remove_cvref_t<decltype(std::declval<X>().base())>::rank;

/// How many elements or rows the lines are taken from.
template <ragged X>
index ragged_length(const X& x) {
  return as_column_extent(x.base().shape()).rows;
}

/// An element or a row for each line.
template <ragged X>
extent reduced_extent(const X& x) {
  return ragged_rank<X> == 1 ? vector_extent(x.size()) : extent{x.size(), x.base().shape().cols};
}

/// Checks a reduction of `x` into `out`, and does it. `f` is the user's functor that it calls, if any.
template <choice Choice, ragged X, class Out, class Fold, class Finish, class... Functor>
void write_ragged_folds(call& caller, const X& x, const Out& out, const Fold& fold, const Finish& finish,
                        const Functor&... f) {
  constexpr int rank = ragged_rank<X>;
  static_assert(Out::rank == rank, "weft: the output must be a vector for lines of a vector, and otherwise a matrix");
  require_same_shape(caller.name(), {"the result", reduced_extent(x)}, {"the output", out.shape()});
  const auto input = to_input(x.base());
  const auto division = to_input(x.division());
  const extent shape = as_column_extent(input.shape());
  using written = typename Out::value_type;
  const auto write = [&](const strided<written>& to) {
    using sink = store_finished<Finish, written>;
    with_stored_products<Choice>(caller, input, division, [&]<class From, class By>(const From& from, const By& by) {
      const sink store{as_columns<rank>(to), finish};
      if constexpr (is_grouped<X>) {
        fold_by_keys<Choice>(caller,
                             keyed_fold_job<rank, From, By, Fold, sink>{from, shape, by, x.size(), fold, store});
      } else {
        fold_ragged<Choice, rank>(caller, from, shape.cols, ragged_lines<By>{by, x.size(), shape.rows, false}, fold,
                                  store);
      }
    });
  };
  // Bad offsets stop the fold, and then a temporary must give the output back as it was.
  constexpr output_is use = is_grouped<X> ? output_is::replaced : output_is::updated;
  write_without_overlap<Choice, use>(caller, out, reads::anywhere, write, input, division, f...);
}

struct ragged_totals {
  template <class T, class Init = sum_t<T>, class Op = plus>
  static accumulator_t<T, Init, Op> result(const Init& init = {}, const Op& op = {});

  template <choice Choice, class X, class Out, class Init = sum_t<typename X::value_type>, class Op = plus>
  static void write(call& caller, const X& x, const Out& out, const Init& init = {}, const Op& op = {}) {
    using sum = output_accumulator_t<typename X::value_type, Init, Op, typename Out::value_type>;
    using fold_op = decltype(fold_operator<sum>(op));
    const operator_fold<sum, fold_op> fold{named(op)};
    write_ragged_folds<Choice>(caller, x, out, fold,
                               finish_total<sum, fold_op>{initial_value<sum, Op>(caller.name(), init), fold}, op);
  }
};

struct ragged_means {
  template <class T>
  static fractional_t<T> result();

  template <choice Choice, class X, class Out>
  static void write(call& caller, const X& x, const Out& out) {
    using value = typename X::value_type;
    static_assert(number<value>, "weft: mean needs numbers");
    using sum = wider_t<fractional_t<value>, typename Out::value_type>;
    using fold = std::conditional_t<may_overflow<value, sum>, mean_fold<sum>, operator_fold<sum, plus>>;
    write_ragged_folds<Choice>(caller, x, out, fold{}, finish_mean<sum>{});
  }
};

struct ragged_variances {
  template <class T>
  static fractional_t<T> result(double ddof = 0);

  template <choice Choice, class X, class Out>
  static void write(call& caller, const X& x, const Out& out, double ddof = 0) {
    using value = typename X::value_type;
    static_assert(real_number<value> && real_number<typename Out::value_type>, "weft: variance needs real numbers");
    using real = wider_t<fractional_t<value>, typename Out::value_type>;
    const auto fold = variance_fold<value, real>::for_length(max_of<index>(1, ragged_length(x)), 0);
    write_ragged_folds<Choice>(caller, x, out, fold, finish_variance{ddof, fold.scale});
  }
};

template <bool Greatest>
struct ragged_extremes {
  template <class T>
  static T result();

  template <choice Choice, class X, class Out>
  static void write(call& caller, const X& x, const Out& out) {
    using value = typename X::value_type;
    static_assert(real_number<value>, "weft: an empty line needs a value; write reduce(x, init, weft::minimum{})");
    using op = std::conditional_t<Greatest, maximum, minimum>;
    write_ragged_folds<Choice>(caller, x, out, operator_fold<value, op>{},
                               finish_total<value, op>{Greatest ? bottom<value>() : top<value>(), {}});
  }
};

template <bool Greatest>
struct ragged_positions {
  template <class T>
  static index result();

  template <choice Choice, class X, class Out>
  static void write(call& caller, const X& x, const Out& out) {
    static_assert(!std::is_unsigned_v<typename Out::value_type>, "weft: an empty line gives -1; use a signed output");
    require_room_for_positions<typename Out::value_type>(caller.name(), ragged_length(x));
    write_ragged_folds<Choice>(caller, x, out, extreme_fold<typename X::value_type>{Greatest}, finish_position{});
  }
};

/// Whether the first of some arguments after X is an output.
template <class X, class... Arguments>
inline constexpr bool starts_with_output = false;
template <class X, class First, class... Rest>
inline constexpr bool starts_with_output<X, First, Rest...> = output_of<First, typename X::value_type>;

template <class Reduction, policy P, class X, class Out, class... Parameters>
void reduce_ragged_into(const char* name, const P& policy, const X& x, Out& out, const Parameters&... parameters) {
  call caller(name, policy, {x.base().shape(), x.division().shape()});
  Reduction::template write<P::choice>(caller, x, to_output(out), parameters...);
}

template <class Reduction, policy P, class X, class... Parameters>
auto reduced_ragged(const char* name, const P& policy, const X& x, const Parameters&... parameters) {
  using result = decltype(Reduction::template result<typename X::value_type>(parameters...));
  return returned<result, ragged_rank<X>>(name, policy, reduced_extent(x), [&](auto& out) {
    reduce_ragged_into<Reduction>(name, policy, x, out, parameters...);
  });
}

}  // namespace weft::detail

// The pieces of a reduction that every path shares: its accumulator type, its fold and its sink.
//
// A fold turns a line into a `sum`, and needs no identity. One thread takes a run of at most `longest_run` neighbours:
// `open(first)` gives a state, `add(state, x, k)` takes in element k of the run, and `close(state, count, position)`
// gives the sum of the run that began at `position`. `merge(x, y)` joins sums, in the line's order unless `commutes`.
// For speed a fold may also have `add_all<N>(state, xs, k)`, and `add_bytes<T>(state, word)` if zeros change nothing.
// Or `for_batches()` may give another way to open, add and close, for a run whose first add_all() has `k` = 1.
#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include "weft/core/errors.hpp"
#include "weft/core/functors.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/detail/device/packed.hpp"

namespace weft::detail {

template <class T, class Init, class Op>
constexpr auto accumulator_for() {
  using twin = twin_of<Op>;
  // A signed init may be negative, so it makes a sum of narrow unsigned values signed.
  using total =
      std::conditional_t<std::integral<T> && sizeof(T) < 8 && std::signed_integral<Init>, std::int64_t, sum_t<T>>;
  using base = wider_t<std::conditional_t<std::same_as<typename twin::type, plus>, total, T>, Init>;
  static_assert(number<Init> || std::is_constructible_v<base, const Init&> ||
                    std::is_constructible_v<typename twin::argument, const Init&>,
                "weft: this init is no value of the elements' type; pass an init before the operator");
  if constexpr (!std::is_void_v<typename twin::argument>) {
    return std::type_identity<wider_t<base, typename twin::argument>>{};
  } else if constexpr (number<base>) {
    return std::type_identity<wider_t<base, result_t<typename twin::type, base, base>>>{};
  } else {
    return std::type_identity<base>{};
  }
}

/// What elements of T are folded in. `init` and the operator's own types may widen it, and never narrow it.
template <class T, class Init, class Op>
using accumulator_t = typename decltype(accumulator_for<T, Init, Op>())::type;

template <class T, class Sum, class Op, class Out>
constexpr auto output_accumulator_for() {
  if constexpr (std::integral<Sum> && std::same_as<Op, plus> && std::same_as<T, Out> && !std::same_as<T, bool>) {
    return std::type_identity<T>{};  // Integer sums wrap, so this type gives the same bits as a wider one.
  } else if constexpr (!number<Sum> || (std::integral<Sum> && !std::integral<Out> && !std::same_as<Op, multiplies>)) {
    return std::type_identity<Sum>{};  // A floating type would round what integers keep exact.
  } else {
    return std::type_identity<wider_t<Sum, Out>>{};
  }
}

/// The accumulator when the results go to an output of Out, which may widen it too.
template <class T, class Init, class Op, class Out>
using output_accumulator_t =
    typename decltype(output_accumulator_for<T, accumulator_t<T, Init, Op>, typename twin_of<Op>::type, Out>())::type;

/// `init` as a Sum. Throws value_error if it would wrap, and so win or lose comparisons that it should not.
template <class Sum, class Op, class Init>
Sum initial_value(const char* call, const Init& init) {
  using op = typename twin_of<Op>::type;
  if constexpr (both_integers<Sum, Init> && (std::same_as<op, minimum> || std::same_as<op, maximum>)) {
    if (std::cmp_not_equal(+init, +static_cast<Sum>(init))) {
      throw value_error(std::string(call) + ": no integer type holds both the elements and an init of " +
                        std::to_string(init));
    }
  }
  return convert<Sum>(init);
}

/// Weft's own functor for Op, which must be able to fold values of Sum.
template <class Sum, class Op>
auto fold_operator(const Op& op) {
  static_assert(std::is_constructible_v<Sum, result_t<decltype(named(op)), Sum, Sum>>,
                "weft: the operator of a reduce or scan must take two accumulated values and return one");
  return named(op);
}

inline constexpr int longest_run = 128;

template <class T>
concept small_integer = std::integral<T> && sizeof(T) <= 2;

template <class Sum, class Op>
struct operator_fold {
  using sum = Sum;
  static constexpr bool commutes = detail::commutes<Op, Sum>;

  /// A run of small integers cannot overflow an int, which adds faster than a 64-bit sum does.
  template <class T>
  using state = std::conditional_t<small_integer<T> && std::same_as<Op, plus> && std::is_arithmetic_v<Sum>, int, Sum>;

  Op op;

  template <class T>
  WEFT_DEVICE WEFT_INLINE state<T> open(const T& first) const {
    return convert<state<T>>(first);
  }

  template <class State, class T>
  WEFT_DEVICE WEFT_INLINE void add(State& s, const T& x, int /*k*/) const {
    s = join(s, convert<State>(x));
  }

  /// N add()s as a tree, whose steps do not wait for each other, and in which a float sum gathers less error.
  template <int N, class State, class T>
  WEFT_DEVICE WEFT_INLINE void add_all(State& s, const T* x, int /*k*/ = 0) const {
    s = join(s, tree<N, State>(x));
  }

  template <class T>
    requires std::same_as<Op, plus> && std::is_arithmetic_v<Sum>
  WEFT_DEVICE WEFT_INLINE void add_bytes(int& s, std::uint32_t four) const {
    s = add_dot<T>(s, four, four_ones);
  }

  template <class State>
  WEFT_DEVICE WEFT_INLINE Sum close(const State& s, int /*count*/, index /*position*/) const {
    return convert<Sum>(s);
  }

  WEFT_DEVICE WEFT_INLINE Sum merge(const Sum& x, const Sum& y) const { return join(x, y); }

  template <int N, class State, class T>
  WEFT_DEVICE WEFT_INLINE State tree(const T* x) const {
    if constexpr (N == 1) {
      return convert<State>(*x);
    } else {
      return join(tree<N / 2, State>(x), tree<N - N / 2, State>(x + N / 2));
    }
  }

  template <class State>
  WEFT_DEVICE WEFT_INLINE State join(const State& x, const State& y) const {
    return convert<State>(op(x, y));
  }
};

/// The fold of a line whose elements are the sums of Fold.
template <class Fold>
struct merging_fold {
  using sum = typename Fold::sum;
  static constexpr bool commutes = Fold::commutes;

  Fold fold;

  WEFT_DEVICE WEFT_INLINE sum open(const sum& first) const { return first; }
  WEFT_DEVICE WEFT_INLINE void add(sum& s, const sum& x, int /*k*/) const { s = fold.merge(s, x); }
  WEFT_DEVICE WEFT_INLINE sum close(const sum& s, int /*count*/, index /*position*/) const { return s; }
  WEFT_DEVICE WEFT_INLINE sum merge(const sum& x, const sum& y) const { return fold.merge(x, y); }
};

/// The fold for the next pass over the sums of `fold`. Where that is the same type, the passes share a kernel.
template <class Fold>
merging_fold<Fold> merging(const Fold& fold) {
  return {fold};
}
template <class Fold>
merging_fold<Fold> merging(const merging_fold<Fold>& fold) {
  return fold;
}
template <class Sum, class Op>
operator_fold<Sum, Op> merging(const operator_fold<Sum, Op>& fold) {
  return fold;
}

/// Writes the fold of `init` and a line's total, over `divisor` for a mean.
template <class Sum, class Op>
struct store_total {
  strided<Sum> to;
  Sum init;
  operator_fold<Sum, Op> fold;
  index divisor = 1;

  WEFT_DEVICE WEFT_INLINE void operator()(index line, const Sum& total) const {
    Sum result = fold.merge(init, total);
    if constexpr (std::same_as<Op, plus> && std::floating_point<Sum>) {
      if (divisor != 1) result = result / static_cast<Sum>(divisor);
    } else if constexpr (std::same_as<Op, plus> && complex_like<Sum>) {
      if (divisor != 1) result = result / static_cast<typename Sum::value_type>(divisor);
    }
    to(0, line) = result;
  }
};

template <class From, class Sum, class Op>
using reduce_job = fold_job<From, operator_fold<Sum, Op>, store_total<Sum, Op>>;

/// A sink that gives each total to `sink`, unless `to` is there to take it as it is.
template <class Sum, class Sink>
struct diverted_sink {
  Sink sink;
  strided<Sum> to;

  WEFT_DEVICE WEFT_INLINE void operator()(index line, const Sum& total) const {
    if (to.data != nullptr) {
      to(0, line) = total;
    } else {
      sink(line, total);
    }
  }
};

/// Appends `next` to a fold that may have no elements yet.
template <class Fold, class Sum>
WEFT_DEVICE WEFT_INLINE void append(const Fold& fold, maybe<Sum>& so_far, const Sum& next) {
  so_far = so_far.has_value() ? fold.merge(*so_far, next) : next;
}

/// Many sums that one thread merges in order. They move up a level after every 2^LevelBits merges, so that a long
/// line's rounding error stays that of a short one.
template <class Sum, int Levels, int LevelBits>
class cascade {
 public:
  WEFT_DEVICE WEFT_INLINE cascade() {
    WEFT_UNROLL
    for (int level = 0; level < Levels; ++level) totals_[level] = {};
  }

  template <class Fold>
  WEFT_DEVICE WEFT_INLINE void add(const Fold& fold, const Sum& next) {
    append(fold, totals_[0], next);
    ++count_;
    WEFT_UNROLL
    for (int level = 1; level < Levels; ++level) {
      if (count_ % (1U << level * LevelBits) != 0) break;
      promote(fold, level);
    }
  }

  /// The fold of all that was added, which must not be nothing.
  template <class Fold>
  WEFT_DEVICE WEFT_INLINE const Sum& finish(const Fold& fold) {
    WEFT_UNROLL
    for (int level = 1; level < Levels; ++level) {
      if (totals_[level - 1].has_value()) promote(fold, level);
    }
    return *totals_[Levels - 1];
  }

 private:
  template <class Fold>
  WEFT_DEVICE WEFT_INLINE void promote(const Fold& fold, int level) {
    append(fold, totals_[level], *totals_[level - 1]);
    totals_[level - 1] = {};
  }

  slots<maybe<Sum>, Levels> totals_;
  unsigned count_ = 0;
};

/// The most scratch memory that one pass of a reduction leaves its partial sums in, whatever the size of its input.
inline constexpr index most_partial_bytes = 32 << 20;

}  // namespace weft::detail

// What an entry point hands on once its arguments are checked. The output of a job overlaps no input that matters,
// and is not empty.
#pragma once

#include "weft/detail/device/access/strided.hpp"
#include "weft/detail/device/maybe.hpp"

namespace weft::detail {

/// Converts each element of `from` into `to`.
template <class From, class To>
struct copy_job {
  From from;
  To to;
  extent shape;
};

// In the jobs on lines, each row of `from` is a line, and `shape` is that of `from`.

/// Gives the fold of each line to `sink(line, total)`. If `whole`, the lines end to end are the one line 0.
template <class From, class Fold, class Sink>
struct fold_job {
  From from;
  extent shape;
  bool whole;
  Fold fold;
  Sink sink;
};

/// Writes the running folds of each line to `to`. With an `init`, each one leaves out its own element.
template <class From, class Sum, class Out, class Op>
struct scan_job {
  From from;
  strided<Out> to;
  extent shape;
  Op op;
  maybe<Sum> init;
};

/// Writes the softmax of each line to `to`, computed in Real.
template <class From, class Real, class Out>
struct softmax_job {
  From from;
  strided<Out> to;
  extent shape;
};

/// A stable order: that of `less`, or if `reversed` that of `less` with its arguments exchanged.
template <class Less>
struct ordering {
  Less less;
  bool reversed;
};

/// Writes each line to `to` in order.
template <class From, class Less>
struct sort_job {
  From from;
  strided<typename From::value_type> to;
  extent shape;
  ordering<Less> order;
};

/// Writes the positions of each line's first `keep` elements in order, and the elements too unless `values` is null.
template <class From, class Less>
struct rank_job {
  From from;
  strided<typename From::value_type> values;
  strided<index> positions;
  extent shape;
  index keep;
  ordering<Less> order;
};

/// Writes the value that lies `fraction` of the way from each line's element of rank `rank` to the next.
template <class From, class Real>
struct quantile_job {
  From from;
  strided<Real> to;
  extent shape;
  index rank;
  double fraction;

  WEFT_HOST_DEVICE index upper_rank() const { return fraction > 0 ? rank + 1 : rank; }

  /// The same job for the lines from `first` on, which `part` holds.
  template <class Part>
  quantile_job<Part, Real> with(const Part& part, index first, extent part_shape) const {
    return {part, {&to(0, first), to.row_stride, to.col_stride}, part_shape, rank, fraction};
  }
};

/// Copies the `items` at the true positions of the vector `from` to `to`, as far as there is `room`, and counts all
/// those positions in `total`.
template <class Mask, class Items>
struct select_job {
  Mask from;
  Items items;
  int length;
  typename Items::value_type* to;
  int room;
  int* total;
};

/// Adds to `counts` how often each number below `count` is in the vector `from`, which has none below 0.
template <class Bins>
struct count_job {
  Bins from;
  index length;
  index* counts;
  int count;
};

/// Writes how many of the `length` elements of `sorted`, which is not empty, are `less` than each of `from`.
template <class Sorted, class Values, class Less>
struct lower_bound_job {
  Sorted sorted;
  index length;
  Values from;
  strided<index> to;
  extent shape;
  Less less;
};

template <class From, class Weights, class Sum, class Out, class Edge>
struct correlate_job {
  using sum = Sum;

  From from;
  Weights weights;
  strided<Out> to;
  extent shape;
  extent reach;  ///< The shape of the weights.
  Edge edge;
};

struct product_shape {
  index m;  ///< Rows of a and c.
  index n;  ///< Columns of b and c.
  index k;  ///< Columns of a and rows of b.
};

/// Writes the product of `a` and `b` to `c`, or adds it.
template <class A, class B, class C, class Ring>
struct product_job {
  A a;
  B b;
  strided<C> c;
  product_shape shape;
  bool adds;
  Ring ring;
  bool diagonal = false;  ///< `b` has m columns, each for one row of `a`, and n is 1.
};

/// Whether a job's input is or holds a product view.
template <class Job>
inline constexpr bool reads_product = holds_product<decltype(Job::from)>;
template <class A, class B, class C, class Ring>
inline constexpr bool reads_product<product_job<A, B, C, Ring>> = holds_product<A> || holds_product<B>;

}  // namespace weft::detail

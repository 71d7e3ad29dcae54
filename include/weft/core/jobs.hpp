// What an entry point hands on once its arguments are checked. The output of a job overlaps no input that matters,
// and is not empty. These are the only types that cross into the compiled library.
#pragma once

#include "weft/core/access.hpp"

namespace weft::detail {

/// Converts each element of `from` into `to`.
template <class From, class To>
struct copy_job {
  From from;
  To to;
  extent shape;
};

/// Folds `init` and the `count` elements of the one row `from` with `op`, in order, into `*result` on the host.
template <class From, class Sum, class Op>
struct reduce_job {
  From from;
  index count;
  Sum init;
  Op op;
  Sum* result;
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
};

}  // namespace weft::detail

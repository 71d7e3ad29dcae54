// A sparse product as a fold of ragged lines, whose elements are its terms.
#pragma once

#include "weft/detail/device/access/packed_indices.hpp"
#include "weft/detail/device/comparisons.hpp"
#include "weft/detail/device/products/terms.hpp"
#include "weft/detail/device/ragged/jobs.hpp"
#include "weft/detail/device/ragged/readers.hpp"

namespace weft::detail {

/// Each entry times the row of `x` that its column names.
template <class T, class X, class Arithmetic>
struct sparse_terms {
  using value_type = typename Arithmetic::sum;

  const T* values;
  packed_indices columns;
  X x;
  Arithmetic math;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index entry, index col) const {
    return add_term(math, math.zero(), values[entry], x(columns(0, entry), col));
  }

  struct reader {
    const T* values;
    indexed_column<typename X::value_type> x;
    const Arithmetic& math;

    WEFT_DEVICE WEFT_INLINE value_type operator()(unsigned n) const {
      return add_term(math, math.zero(), read_once(values + n), x(n));
    }
  };

  WEFT_DEVICE WEFT_INLINE bool is_compact() const
    requires is_strided<X>
  {
    return columns.words == 1 && detail::is_compact(x);
  }
  WEFT_DEVICE WEFT_INLINE reader compact_reader(index origin, index col) const {
    return {values + origin, {columns.data + origin, compact_column_of(x, 0, col)}, math};
  }
};

template <class C, class Arithmetic>
struct store_row_sum {
  strided<C> c;
  bool adds;
  Arithmetic math;

  WEFT_DEVICE WEFT_INLINE void operator()(const line_place& at, const typename Arithmetic::sum& total) const {
    store_sum(math, total, adds, c(at.line, at.col));
  }
  WEFT_DEVICE WEFT_INLINE void operator()(const line_place& at) const {
    store_sum(math, math.zero(), adds, c(at.line, at.col));
  }
};

/// The values of entries, as sums.
template <class T, class Arithmetic>
struct resumed_values {
  using value_type = typename Arithmetic::sum;

  const T* values;
  Arithmetic math;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index entry, index /*col*/) const { return math.resume(values[entry]); }
};

/// Stores the sum of the entries that share a place. One that is alone there is kept as it is.
template <class T, class Arithmetic>
struct store_joined {
  const T* values;
  T* to;
  Arithmetic math;

  WEFT_DEVICE WEFT_INLINE void operator()(const line_place& at, const typename Arithmetic::sum& total) const {
    to[at.line] = at.length == 1 ? values[at.start] : math.template leave<T>(total);
  }
  WEFT_DEVICE WEFT_INLINE void operator()(const line_place& /*at*/) const {}
};

/// Whether an element, as a T, is other than `absent`. Here a NaN equals a NaN.
template <class T>
struct is_present {
  T absent;

  template <class X>
  WEFT_DEVICE WEFT_INLINE bool operator()(const X& element) const {
    const T x = convert<T>(element);
    return is_nan(absent) ? !is_nan(x) : static_cast<bool>(not_equal_to{}(x, absent));
  }
};

/// Copies each entry to its place in a dense matrix.
template <class T>
struct place_entry {
  const index* rows;
  packed_indices columns;
  const T* values;
  strided<T> to;

  WEFT_DEVICE void operator()(index entry) const { to(rows[entry], columns(0, entry)) = values[entry]; }
};

}  // namespace weft::detail

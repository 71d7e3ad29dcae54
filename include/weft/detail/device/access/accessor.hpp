// Accessors: the part of a view that is copied into a kernel.
//
// An accessor has a `value_type`, a device `operator()(row, col)`, and a host `walk(shape, placement, visit)`, which
// shows `visit` each piece of memory that it reads. Overlap and the direction to read in both follow from that walk.
// An accessor that holds a user's functor shows that too, with show_functor().
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "weft/detail/device/extent.hpp"

namespace weft::detail {

/// A strided piece of memory, with its steps in bytes. A null origin stands for values computed from their position.
struct region {
  const void* origin = nullptr;
  index element_size = 0;
  index row_step = 0;
  index col_step = 0;
  extent shape;
};

/// How the elements of a region land in the view that reads it.
struct placement {
  bool in_place = true;  ///< Element (i, j) of the view reads element (i, j) of the region and no other.
  bool flipped = false;  ///< The region's rows run down the view.

  constexpr placement moved() const { return {false, flipped}; }
  constexpr placement transposed() const { return {false, !flipped}; }
};

/// Shows a functor to a visitor that wants to know of memory that the functor may read.
template <class F, class Visit>
void show_functor([[maybe_unused]] const F& f, [[maybe_unused]] Visit& visit) {
  if constexpr (requires { visit.functor(f); }) visit.functor(f);
}

/// Memory at regular strides: what containers and borrowed views are read through.
template <class T>
struct strided {
  using value_type = std::remove_const_t<T>;

  T* data;
  index row_stride;
  index col_stride;

  WEFT_HOST_DEVICE WEFT_INLINE T& operator()(index row, index col) const {
    return data[row * row_stride + col * col_stride];
  }

  region memory(extent shape) const {
    constexpr auto size = static_cast<index>(sizeof(T));
    return {data, size, row_stride * size, col_stride * size, shape};
  }

  template <class Visit>
  void walk(extent shape, placement where, Visit& visit) const {
    visit(memory(shape), where);
  }
};

template <class X>
inline constexpr bool is_strided = false;
template <class T>
inline constexpr bool is_strided<strided<T>> = true;

/// What an accessor returns. Accessors spell it out: to the host compiler, nvcc shows a deduced return type as void.
template <class X>
using reference_t = decltype(std::declval<const X&>()(index{}, index{}));

template <class X>
concept writable_access = std::is_same_v<reference_t<X>, typename X::value_type&>;

/// `x` as an input. Dropping write access keeps one instance of each kernel for const and mutable memory.
template <class X>
constexpr const X& read_only(const X& x) {
  return x;  // NOLINT(bugprone-return-const-ref-from-parameter)
}
template <class T>
constexpr strided<const T> read_only(const strided<T>& x) {
  return {x.data, x.row_stride, x.col_stride};
}

template <class X>
using read_only_t = std::remove_cvref_t<decltype(read_only(std::declval<X>()))>;

/// The same value everywhere.
template <class T>
struct constant_access {
  using value_type = T;

  T value;

  WEFT_DEVICE WEFT_INLINE T operator()(index /*row*/, index /*col*/) const { return value; }

  template <class Visit>
  void walk(extent /*shape*/, placement /*where*/, Visit& visit) const {
    show_functor(value, visit);  // A struct's operators may read through its pointers.
  }
};

/// X with rows and columns exchanged.
template <class X>
struct transposed_access {
  using value_type = typename X::value_type;

  X x;

  WEFT_DEVICE WEFT_INLINE reference_t<X> operator()(index row, index col) const { return x(col, row); }

  template <class Visit>
  void walk(extent shape, placement where, Visit& visit) const {
    x.walk(shape.transposed(), where.transposed(), visit);
  }
};

template <class X>
constexpr transposed_access<X> transposed(const X& x) {
  return {x};
}
template <class X>
constexpr X transposed(const transposed_access<X>& x) {
  return x.x;
}
template <class T>
constexpr strided<T> transposed(const strided<T>& x) {
  return {x.data, x.col_stride, x.row_stride};
}

/// Whether `x(0, n)` is element n of `x` in row-major order, so that a kernel can treat it as one long row.
template <class X>
bool is_flat(const X& x, extent shape) {
  bool flat = true;
  auto visit = [&](const region& r, placement where) {
    flat = flat && where.in_place && r.origin != nullptr && r.row_step == shape.cols * r.col_step;
  };
  x.walk(shape, {}, visit);
  return flat || shape.rows == 1;
}

/// Whether most of the memory behind `x` is closer together down a column than along a row.
template <class X>
bool runs_down(const X& x, extent shape) {
  if (shape.rows == 1 || shape.cols == 1) return shape.rows > 1;
  int votes = 0;
  auto visit = [&](const region& r, placement where) {
    if (r.shape.rows < 2 || r.shape.cols < 2 || r.row_step == 0 || r.col_step == 0) return;
    const bool down = max_of(r.row_step, -r.row_step) < max_of(r.col_step, -r.col_step);
    votes += down != where.flipped ? 1 : -1;
  };
  x.walk(shape, {}, visit);
  return votes > 0;
}

/// X as one row, in row-major order.
template <class X>
struct flattened_access {
  using value_type = typename X::value_type;

  X x;
  extent inner;
  bool flat;  ///< is_flat(x, inner), which saves a division for each element.

  WEFT_DEVICE WEFT_INLINE reference_t<X> operator()(index /*row*/, index n) const {
    const index row = flat ? 0 : n / inner.cols;
    return x(row, n - row * inner.cols);
  }

  template <class Visit>
  void walk(extent /*shape*/, placement where, Visit& visit) const {
    x.walk(inner, where.moved(), visit);
  }
};

template <class X>
inline constexpr bool is_flattened = false;
template <class X>
inline constexpr bool is_flattened<flattened_access<X>> = true;

template <class X>
flattened_access<X> flattened(const X& x, extent shape) {
  return {x, shape, is_flat(x, shape)};
}

template <class A, class B, class Ring, class Value>
struct product_access;

template <class X>
inline constexpr bool is_product = false;
template <class A, class B, class Ring, class Value>
inline constexpr bool is_product<product_access<A, B, Ring, Value>> = true;

/// Whether an accessor or a job reads a product, at any depth.
template <class X>
inline constexpr bool holds_product = false;
template <template <class...> class Outer, class... Inner>
inline constexpr bool holds_product<Outer<Inner...>> = is_product<Outer<Inner...>> || (holds_product<Inner> || ...);

}  // namespace weft::detail

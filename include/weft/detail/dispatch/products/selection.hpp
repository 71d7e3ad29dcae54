// Takes a block, the diagonal or chosen lines of a view that holds products, by taking parts of their operands.
#pragma once

#include "weft/detail/device/access/leaves.hpp"
#include "weft/detail/device/access/product.hpp"
#include "weft/detail/device/access/remapped.hpp"
#include "weft/detail/dispatch/remap.hpp"
#include "weft/detail/runtime/parameters.hpp"
#include "weft/views/gather.hpp"
#include "weft/views/generate.hpp"

namespace weft::detail {

/// Whether a selection from X can be passed down to the operands of a product.
template <class X>
inline constexpr bool reaches_product = is_product<X>;
template <class X>
inline constexpr bool reaches_product<diagonal_access<X>> = true;
template <class X>
inline constexpr bool reaches_product<transposed_access<X>> = reaches_product<X>;
template <class X>
inline constexpr bool reaches_product<flattened_access<X>> = reaches_product<X>;
template <int Rank, class X, class Indices>
inline constexpr bool reaches_product<gathered_access<Rank, X, Indices>> = reaches_product<X>;
template <class F, class... Xs>
inline constexpr bool reaches_product<mapped_access<F, Xs...>> = (reaches_product<Xs> || ...);

// A selection has `of_elements(x, shape)` for any accessor, and `of_product(x)`.

/// The selection `which` from `x`, whose shape is given.
template <class X, class Selection>
auto selected(const X& x, extent shape, const Selection& which) {
  if constexpr (is_product<X>) {
    return which.of_product(x);
  } else if constexpr (reaches_product<X>) {
    return selected_within(x, shape, which);
  } else if constexpr (leaves<X>::varying == 0) {
    return x;
  } else {
    return which.of_elements(x, shape);
  }
}

/// A block of a matrix.
struct area {
  index row;
  index col;
  extent shape;

  /// The least matrix that has this block.
  extent corner() const { return {row + shape.rows, col + shape.cols}; }

  area transposed() const { return {col, row, shape.transposed()}; }
  affine_map map() const { return {.origin{row, col}, .down{1, 0}, .across{0, 1}}; }
  friend bool operator==(const area&, const area&) = default;

  template <class X>
  auto of_elements(const X& x, extent whole) const {
    return remapped(x, whole, shape, map());
  }

  template <class Product>
  auto of_product(const Product& x) const {
    const index k = x.shape.k;
    return x.with(selected(x.a, {x.shape.m, k}, area{row, 0, {shape.rows, k}}),
                  selected(x.b, {k, x.shape.n}, area{0, col, {k, shape.cols}}), {shape.rows, shape.cols, k});
  }
};

/// Evenly spaced rows and columns of a matrix.
struct lattice {
  progression rows;
  progression cols;

  extent shape() const { return {rows.count, cols.count}; }
  lattice transposed() const { return {cols, rows}; }
  affine_map map() const { return {.origin{rows.first, cols.first}, .down{rows.step, 0}, .across{0, cols.step}}; }

  template <class X>
  auto of_elements(const X& x, extent whole) const {
    return remapped(x, whole, shape(), map());
  }

  template <class Product>
  auto of_product(const Product& x) const {
    const index k = x.shape.k;
    return x.with(selected(x.a, {x.shape.m, k}, lattice{rows, {0, k, 1}}),
                  selected(x.b, {k, x.shape.n}, lattice{{0, k, 1}, cols}), {rows.count, cols.count, k});
  }
};

/// The first `length` elements (i, i), as one row.
struct main_diagonal {
  index length;

  template <class X>
  auto of_elements(const X& x, extent whole) const {
    return remapped(x, whole, vector_extent(length), {.origin{}, .down{}, .across{1, 1}});
  }

  template <class Product>
  auto of_product(const Product& x) const {
    auto square = area{0, 0, {length, length}}.of_product(x);
    return diagonal_access<decltype(square)>{square};
  }
};

/// The rows that `indices` names, or the columns.
template <bool Rows, class Indices>
struct chosen_lines {
  Indices indices;
  index count;

  chosen_lines<!Rows, Indices> transposed() const { return {indices, count}; }

  template <class X>
  auto of_elements(const X& x, extent whole) const {
    if constexpr (Rows) {
      return gathered_access<2, X, Indices>{x, indices, whole, count};
    } else {
      return detail::transposed(transposed().of_elements(detail::transposed(x), whole.transposed()));
    }
  }

  template <class Product>
  auto of_product(const Product& x) const {
    const product_shape shape = x.shape;
    if constexpr (Rows) {
      return x.with(of_elements(x.a, {shape.m, shape.k}), x.b, {count, shape.n, shape.k});
    } else {
      return x.with(x.a, of_elements(x.b, {shape.k, shape.n}), {shape.m, count, shape.k});
    }
  }
};

/// A gather, with the choosing done in the operands of its products.
template <int Rank, class X, class Indices>
auto chosen_in_operands(const gathered_access<Rank, X, Indices>& x) {
  if constexpr (Rank == 2) {
    return selected(x.x, x.inner, chosen_lines<true, Indices>{x.indices, x.count});
  } else {
    // Gathering from the positions themselves checks the indices as those of a vector.
    using positions = gathered_access<1, generated_access<column_number>, Indices>;
    return selected(x.x, x.inner, chosen_lines<false, positions>{{{}, x.indices, x.inner, x.count}, x.count});
  }
}

template <int Rank, class X, class Indices, class Selection>
auto selected_within(const gathered_access<Rank, X, Indices>& x, extent shape, const Selection& which) {
  return selected(chosen_in_operands(x), shape, which);
}

template <class F, class... Xs, class Selection>
auto selected_within(const mapped_access<F, Xs...>& x, extent shape, const Selection& which) {
  return with_leaves(x, [&](const auto& leaf) { return selected(leaf, shape, which); });
}

template <class X, class Selection>
auto selected_within(const transposed_access<X>& x, extent shape, const Selection& which) {
  if constexpr (std::same_as<Selection, main_diagonal>) {
    return selected(x.x, shape.transposed(), which);
  } else {
    return transposed(selected(x.x, shape.transposed(), which.transposed()));
  }
}

// The rest are vectors, which have blocks and chosen columns.

/// The elements (rows[i], cols[i]) of `x`, as one row.
template <class X, class Rows, class Cols>
auto selected_pairs(const X& x, extent shape, const Rows& rows, const Cols& cols) {
  const auto crossings = selected(selected(x, shape, rows), {rows.count, shape.cols}, cols);
  return selected(crossings, {rows.count, cols.count}, main_diagonal{rows.count});
}

template <class X>
auto selected_within(const diagonal_access<X>& x, extent /*shape*/, const area& which) {
  return main_diagonal{which.shape.cols}.of_product(
      area{which.col, which.col, {which.shape.cols, which.shape.cols}}.of_product(x.x));
}

template <class X>
auto selected_within(const diagonal_access<X>& x, extent /*shape*/, const lattice& which) {
  return main_diagonal{which.cols.count}.of_product(lattice{which.cols, which.cols}.of_product(x.x));
}

template <class X, class Indices>
auto selected_within(const diagonal_access<X>& x, extent shape, const chosen_lines<false, Indices>& which) {
  return selected_pairs(x.x, {shape.cols, shape.cols}, which.transposed(), which);
}

template <class X, one_of<area, lattice> Selection>
auto selected_within(const flattened_access<X>& x, extent shape, const Selection& which) {
  return which.of_elements(x, shape);
}

template <class X, class Indices>
auto selected_within(const flattened_access<X>& x, extent /*shape*/, const chosen_lines<false, Indices>& which) {
  using coordinates = mapped_access<coordinate_of, Indices>;
  const auto positions = list_of(which.indices);
  const index cols = max_of<index>(1, x.inner.cols);
  return selected_pairs(x.x, x.inner, chosen_lines<true, coordinates>{{positions, {cols, true}}, which.count},
                        chosen_lines<false, coordinates>{{positions, {cols, false}}, which.count});
}

/// A view of `from` through `map`, or the equal one that `select(accessor)` makes of products.
template <int Rank, class View, class Select>
auto select_or_remap(const View& from, extent shape, affine_map map, const Select& select) {
  if constexpr (reaches_product<typename View::access_type>) {
    auto access = select(from.access());
    return view<Rank, decltype(access)>(access, shape, from.owner());
  } else {
    return remap<Rank>(from, shape, map);
  }
}

}  // namespace weft::detail

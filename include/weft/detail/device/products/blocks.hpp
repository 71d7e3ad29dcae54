// The equal blocks of a batch, as its kernels read them.
#pragma once

#include "weft/detail/device/access/remapped.hpp"
#include "weft/detail/device/products/terms.hpp"

namespace weft::detail {

/// Where blocks and their elements lie. A Position is an offset in memory, or a point of a lazy view.
template <class Position>
struct block_layout {
  Position origin;
  Position down;    ///< To the next row of a block.
  Position across;  ///< To its next column.
  Position beside;  ///< To the next block in a row of blocks.
  Position below;   ///< To the next such row.
  index per_row;
  index skipped = 0;  ///< How many blocks come before the one that is numbered 0.

  WEFT_HOST_DEVICE WEFT_INLINE Position origin_of(index block) const {
    const index number = skipped + block;
    const index row = number < per_row ? 0 : number / per_row;
    return origin + below * row + beside * (number - row * per_row);
  }

  WEFT_HOST_DEVICE WEFT_INLINE Position offset_of(index row, index col) const { return down * row + across * col; }

  /// Whether one matrix serves as every block.
  bool is_shared() const { return beside == Position{} && below == Position{}; }
};

/// The blocks of an accessor that is not strided.
template <class X>
struct block_access {
  using value_type = typename X::value_type;
  using position = affine_map::point;

  X x;
  extent inner;
  block_layout<position> layout;

  WEFT_DEVICE WEFT_INLINE reference_t<X> operator[](position at) const { return x(at.row, at.col); }

  WEFT_HOST_DEVICE WEFT_INLINE remapped_access<X> block(index number) const {
    return {x, inner, {layout.origin_of(number), layout.down, layout.across}};
  }
};

template <class T>
struct block_access<strided<T>> {
  using value_type = std::remove_const_t<T>;
  using position = index;

  T* data;
  block_layout<index> layout;

  WEFT_DEVICE WEFT_INLINE T& operator[](index at) const { return data[at]; }

  WEFT_HOST_DEVICE WEFT_INLINE strided<T> block(index number) const {
    return {data + layout.origin_of(number), layout.down, layout.across};
  }
};

template <class X>
block_access<X> transposed(block_access<X> x) {
  std::swap(x.layout.down, x.layout.across);
  return x;
}

/// Blocks of `shape`, one above the other. Rows and blocks must count in 32 bits.
template <class X>
struct stacked_blocks {
  using value_type = typename X::value_type;

  block_access<X> blocks;
  extent shape;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const {
    // Divisions of 32 bits have no branches, so the elements of a row share them.
    const auto& at = blocks.layout;
    const unsigned own = static_cast<unsigned>(row) / static_cast<unsigned>(shape.rows);
    const unsigned number = static_cast<unsigned>(at.skipped) + own;
    const auto per_row = static_cast<unsigned>(min_of<index>(at.per_row, 0xffffffff));
    return blocks[at.origin + at.below * index{number / per_row} + at.beside * index{number % per_row} +
                  at.offset_of(row - own * shape.rows, col)];
  }
};

/// Writes the product of each of `count` pairs of blocks to a block of `c`, or adds it.
template <class A, class B, class C, class Ring>
struct batch_job {
  block_access<A> a;
  block_access<B> b;
  block_access<strided<C>> c;
  index count;
  product_shape shape;  ///< Of each.
  bool adds;
  Ring ring;

  auto product(index number) const {
    return product_job<decltype(a.block(0)), decltype(b.block(0)), C, Ring>{
        a.block(number), b.block(number), c.block(number), shape, adds, ring};
  }

  /// The same job for some of the blocks.
  batch_job part(index first, index length) const {
    batch_job some = *this;
    some.a.layout.skipped += first;
    some.b.layout.skipped += first;
    some.c.layout.skipped += first;
    some.count = length;
    return some;
  }
};

template <class A, class B, class C, class Ring>
inline constexpr bool reads_product<batch_job<A, B, C, Ring>> = false;

/// A row and column in one of some blocks of `shape`, from their number in row-major order, block after block.
struct block_element {
  index block;
  index row;
  index col;

  WEFT_DEVICE WEFT_INLINE block_element(index n, extent shape)
      : block(n / shape.size()),
        row((n - block * shape.size()) / shape.cols),
        col(n - block * shape.size() - row * shape.cols) {}

  template <class X>
  WEFT_DEVICE WEFT_INLINE reference_t<X> of(const block_access<X>& x) const {
    return x[x.layout.origin_of(block) + x.layout.offset_of(row, col)];
  }
};

/// A thread for each output.
template <class Job, class Arithmetic>
struct batch_element {
  Job job;
  Arithmetic math;

  WEFT_DEVICE void operator()(index n) const {
    const block_element at(n, {job.shape.m, job.shape.n});
    store_sum(math, sum_of_terms(math, job.a.block(at.block), job.b.block(at.block), at.row, at.col, job.shape.k),
              job.adds, at.of(job.c));
  }
};

template <class From, class To>
struct copy_block_element {
  block_access<From> from;
  block_access<To> to;
  extent shape;

  WEFT_DEVICE void operator()(index n) const {
    const block_element at(n, shape);
    at.of(to) = at.of(from);
  }
};

}  // namespace weft::detail

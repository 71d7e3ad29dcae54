// weft::batch and weft::batch_view: many matrices of one shape, for matmul to multiply block by block.
#pragma once

#include <utility>

#include "weft/containers/borrowed.hpp"
#include "weft/detail/device/products/blocks.hpp"
#include "weft/detail/runtime/parameters.hpp"

namespace weft {

/// What batch() returns. Like a view, it shares ownership, and is writable if its matrix is.
template <class View>
class batched {
 public:
  using value_type = typename View::value_type;
  using layout_type = detail::block_layout<detail::affine_map::point>;

  batched(View base, const layout_type& layout, index count, detail::extent shape)
      : base_(std::move(base)), layout_(layout), count_(count), shape_(shape) {}

  /// How many blocks there are.
  index size() const { return count_; }

  // Of each block.
  index rows() const { return shape_.rows; }
  index cols() const { return shape_.cols; }

  // What algorithms are built from.
  const View& base() const { return base_; }
  const layout_type& layout() const { return layout_; }
  detail::extent shape() const { return shape_; }

  WEFT_REFUSE_HOST_LOOPS;

 private:
  View base_;
  layout_type layout_;
  index count_;
  detail::extent shape_;
};

/// `m` cut into blocks of `rows` x `cols`, counted in row-major order. Throws shape_error unless they divide it.
template <operand M>
auto batch(M&& m, index rows, index cols) {
  static_assert(rank_of<M> == 2, "weft: batch needs a matrix; use as_matrix on a vector");
  const detail::extent counts = detail::blocks_within(detail::extent_of(m), {rows, cols});
  const detail::block_layout<detail::affine_map::point> layout{
      {}, {1, 0}, {0, 1}, {0, cols}, {rows, 0}, detail::max_of<index>(1, counts.cols)};
  return batched(detail::to_view(std::forward<M>(m)), layout, counts.size(), detail::extent{rows, cols});
}

/// Blocks in device memory that someone else owns. Strides count elements, as in matrix_view.
template <class T>
class batch_view : public batched<view<2, detail::strided<T>>> {
  using base_type = batched<view<2, detail::strided<T>>>;

 public:
  batch_view(T* data, index count, index rows, index cols, index batch_stride, index row_stride, index col_stride = 1)
      : base_type(borrowed(data, count, {rows, cols}, batch_stride, row_stride, col_stride)) {}

  /// Row-major blocks, end to end.
  batch_view(T* data, index count, index rows, index cols)
      : batch_view(data, count, rows, cols, detail::require_possible("batch_view", {rows, cols}).size(), cols) {}

 private:
  /// The base is one row that spans every block.
  static base_type borrowed(T* data, index count, detail::extent shape, index batch_stride, index row_stride,
                            index col_stride) {
    using namespace detail;
    const auto [first, span] =
        span_of_blocks({data, shape, row_stride, col_stride, sizeof(T), alignof(T)}, count, batch_stride);
    const auto along = [&](index stride, index steps) {
      return affine_map::point{0, span > 0 && steps > 1 ? stride : 0};
    };
    const block_layout<affine_map::point> layout{
        {0, -first}, along(row_stride, shape.rows), along(col_stride, shape.cols), along(batch_stride, count),
        {},          max_of<index>(1, count)};
    return {{{data + first, span, 1}, {1, span}}, layout, count, shape};
  }
};

namespace detail {

template <class View>
void derives_from_batched(const batched<View>&);

}  // namespace detail

/// What batch() returns, or a batch_view.
template <class X>
concept batch_like = requires(const std::remove_cvref_t<X>& x) { detail::derives_from_batched(x); };

namespace views {

/// Each block with its rows and columns exchanged.
template <class View>
batched<View> transpose(const batched<View>& x) {
  auto layout = x.layout();
  std::swap(layout.down, layout.across);
  return {x.base(), layout, x.size(), x.shape().transposed()};
}

}  // namespace views
}  // namespace weft

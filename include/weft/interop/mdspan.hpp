// cuda::std::mdspan and cuda::std::span of device memory, to and from Weft's views. Nothing is copied or owned.
#pragma once

#include <cstddef>
#include <cuda/std/array>
#include <cuda/std/mdspan>
#include <cuda/std/span>
#include <string>
#include <type_traits>
#include <utility>

#include "weft/containers/borrowed.hpp"

namespace weft {
namespace detail {

/// The strides of `x` as layout_stride takes them: positive, even along a side that is never stepped along.
template <class T>
::cuda::std::array<index, 2> nested_strides(const strided<T>& x, extent shape) {
  if (shape.size() == 0) return {max_of<index>(shape.cols, 1), 1};
  const index across = shape.cols > 1 ? x.col_stride : 1;
  const index down = shape.rows > 1 ? x.row_stride : across * shape.cols;
  if (down > 0 && across > 0 && (down >= across * shape.cols || across >= down * shape.rows)) return {down, across};
  throw value_error("to_mdspan: this " + to_string(shape) + " view has stride " +
                    (shape.rank == 2 ? std::to_string(x.row_stride) + " by " : "") + std::to_string(x.col_stride) +
                    "; an mdspan cannot run backwards, repeat or interleave");
}

}  // namespace detail

/// A vector_view of `span`. Throws value_error if the GPU cannot reach its memory.
template <class T, std::size_t Extent>
vector_view<T> from_span(::cuda::std::span<T, Extent> span) {
  return {span.data(), static_cast<index>(span.size())};
}

/// A vector_view or matrix_view of `m`. Throws value_error if the GPU cannot reach its memory.
template <class T, class Extents, class Layout, class Accessor>
auto from_mdspan(const ::cuda::std::mdspan<T, Extents, Layout, Accessor>& m) {
  static_assert(Extents::rank() == 1 || Extents::rank() == 2,
                "weft: an mdspan must have rank 1 or 2; take a submdspan");
  static_assert(Layout::template mapping<Extents>::is_always_strided() &&
                    std::is_same_v<typename Accessor::data_handle_type, T*> &&
                    std::is_same_v<typename Accessor::reference, T&>,
                "weft: an mdspan must be plain strided memory; read any other through views::generate");
  const auto size = [&](std::size_t side) { return static_cast<index>(m.extent(side)); };
  const auto stride = [&](std::size_t side) { return static_cast<index>(m.stride(side)); };
  if constexpr (Extents::rank() == 1) {
    return vector_view<T>(m.data_handle() + (m.empty() ? 0 : m.mapping()(0)), size(0), stride(0));
  } else {
    return matrix_view<T>(m.data_handle() + (m.empty() ? 0 : m.mapping()(0, 0)), size(0), size(1), stride(0),
                          stride(1));
  }
}

/// A span of the elements of `x` in row-major order. Throws value_error unless they lie so in memory, with no gaps.
template <operand X>
auto to_span(X&& x) {
  const auto v = detail::lent_memory<X>("to_span", x);
  const detail::extent shape = v.shape();
  const bool dense =
      (shape.cols == 1 || v.access().col_stride == 1) && (shape.rows == 1 || v.access().row_stride == shape.cols);
  if (v.size() > 0 && !dense) {
    throw value_error("to_span: this " + to_string(shape) + " view is not dense and row-major; use to_mdspan");
  }
  return ::cuda::std::span<std::remove_pointer_t<decltype(v.data())>>(v.data(), static_cast<std::size_t>(v.size()));
}

/// An mdspan of `x`, of its rank and with layout_stride. Throws value_error for strides that the layout forbids.
template <operand X>
auto to_mdspan(X&& x) {
  const auto v = detail::lent_memory<X>("to_mdspan", x);
  using extents = ::cuda::std::dextents<index, rank_of<X>>;
  using result = ::cuda::std::mdspan<std::remove_pointer_t<decltype(v.data())>, extents, ::cuda::std::layout_stride>;
  const auto strides = detail::nested_strides(v.access(), v.shape());
  if constexpr (rank_of<X> == 1) {
    return result(v.data(), typename result::mapping_type(extents(v.size()), ::cuda::std::array{strides[1]}));
  } else {
    return result(v.data(), typename result::mapping_type(extents(v.rows(), v.cols()), strides));
  }
}

}  // namespace weft

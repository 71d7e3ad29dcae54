// Explicit copies between host and device memory.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <vector>

#include "weft/containers/matrix.hpp"
#include "weft/containers/vector.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/detail/runtime/host_buffer.hpp"

namespace weft {
namespace detail {

template <class Range>
using host_value_t = std::iter_value_t<decltype(std::begin(std::declval<Range&>()))>;

/// Copies a host range into the container that `make(count)` returns.
template <class Range, class Make>
auto upload_range(Range& range, const Make& make) {
  using T = host_value_t<Range>;
  const named_range marked("to_device");
  if constexpr (std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range>) {
    const auto count = static_cast<std::size_t>(std::ranges::size(range));
    auto result = make(static_cast<index>(count));
    upload(memory_of(result), std::ranges::data(range), count * sizeof(T));
    return result;
  } else {
    struct boxed {  // std::vector<bool> is not contiguous.
      T value;
    };
    std::vector<boxed> values;
    if constexpr (std::ranges::sized_range<Range>) values.reserve(static_cast<std::size_t>(std::ranges::size(range)));
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): a range may not know its size.
    for (auto&& value : range) values.push_back({value});
    auto result = make(static_cast<index>(values.size()));
    upload(memory_of(result), values.data(), values.size() * sizeof(T));
    return result;
  }
}

/// Writes the elements of `x` to `host` in row-major order.
template <operand X>
void download_elements(const X& x, value_t<X>* host) {
  using T = value_t<X>;
  const auto from = to_input(x);
  const auto bytes = static_cast<std::size_t>(from.size()) * sizeof(T);
  if constexpr (is_strided<input_access_t<X>>) {
    if (container<X> || (from.access().col_stride == 1 && is_flat(from.access(), from.shape()))) {
      return download(host, from.access().data, bytes);
    }
  }
  if constexpr (!container<X> && !thrust_vector<X>) {
    auto dense = make_result<T, rank_of<X>>(from.shape());
    evaluate(from, dense.as_view());
    download(host, memory_of(dense), bytes);
  }
}

}  // namespace detail

/// A host range as a vector. Complete when it returns.
template <detail::host_range Range>
auto to_device(Range&& range) {
  return detail::upload_range(range,
                              [](index count) { return vector<detail::host_value_t<Range>>(count, uninitialized); });
}

/// A row-major host range as a matrix. Throws shape_error unless it holds `rows` x `cols` elements.
template <detail::host_range Range>
auto to_device(Range&& range, index rows, index cols) {
  const detail::extent shape = detail::require_possible("to_device", {rows, cols});
  return detail::upload_range(range, [&](index count) {
    detail::require_shapes(count == shape.size(), "to_device", {"the range", detail::vector_extent(count)},
                           {"the matrix", shape}, "they must hold as many elements");
    return matrix<detail::host_value_t<Range>>(rows, cols, uninitialized);
  });
}

/// The elements of any container or view, row-major. Waits for the work that Weft has queued, on any stream.
template <operand X>
std::vector<value_t<X>> to_host(const X& x) {
  using T = value_t<X>;
  const detail::named_range marked("to_host");
  const index size = detail::extent_of(x).size();
  if constexpr (std::is_same_v<T, bool> || !std::is_default_constructible_v<T>) {
    const detail::host_buffer<T> values(size);
    detail::download_elements(x, values.begin());
    return std::vector<T>(values.begin(), values.end());
  } else {
    std::vector<T> values(static_cast<std::size_t>(size));
    detail::download_elements(x, values.data());
    return values;
  }
}

}  // namespace weft

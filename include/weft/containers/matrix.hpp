// weft::matrix: row-major elements in device memory.
#pragma once

#include <initializer_list>
#include <memory>

#include "weft/containers/storage.hpp"
#include "weft/containers/vector.hpp"
#include "weft/detail/runtime/host_buffer.hpp"

namespace weft {

/// Owns device memory. Every constructor and assignment is complete when it returns.
template <class T>
class matrix : public detail::storage<T, 2> {
  using base = detail::storage<T, 2>;
  using row_list = std::initializer_list<std::initializer_list<T>>;

 public:
  matrix() = default;
  matrix(index rows, index cols, uninitialized_t /*tag*/) : base(detail::extent{rows, cols}) {}
  matrix(index rows, index cols) : matrix(rows, cols, uninitialized) { this->set_to_zero(); }
  matrix(index rows, index cols, const T& value) : matrix(rows, cols, uninitialized) { this->set_to(value); }

  /// Throws shape_error if the rows differ in length.
  matrix(row_list rows) : base(extent_of_list(rows)) {
    const detail::host_buffer<T> values(this->size());
    T* next = values.begin();
    for (const auto& row : rows) next = std::uninitialized_copy(row.begin(), row.end(), next);
    this->set_from_host(values.begin());
  }

  /// Evaluates a view, or converts the elements of another container.
  template <operand X>
  explicit(!detail::own_view<X>) matrix(const X& x) {
    this->assign(x);
  }

  template <operand X>
  matrix& operator=(const X& x) {
    this->assign(x);
    return *this;
  }

  index rows() const { return this->shape().rows; }
  index cols() const { return this->shape().cols; }

  friend void swap(matrix& a, matrix& b) noexcept { a.exchange_with(b); }

 private:
  static detail::extent extent_of_list(row_list rows) {
    const auto length = [](const auto& row) { return detail::vector_extent(static_cast<index>(row.size())); };
    if (std::empty(rows)) return {0, 0};
    for (const auto& row : rows) {
      detail::require_shapes(length(row) == length(*rows.begin()), "matrix", {"the first row", length(*rows.begin())},
                             {"another", length(row)}, "all rows must have one length");
    }
    return {static_cast<index>(rows.size()), length(*rows.begin()).cols};
  }
};

template <operand X>
matrix(const X&) -> matrix<value_t<X>>;

namespace detail {

/// The container that an algorithm returns a result of this rank in, with its elements unset.
template <class T, int Rank>
auto make_result(extent shape) {
  if constexpr (Rank == 1) {
    return vector<T>(shape.size(), uninitialized);
  } else {
    return matrix<T>(shape.rows, shape.cols, uninitialized);
  }
}

}  // namespace detail
}  // namespace weft

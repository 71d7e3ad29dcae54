// weft::vector: a run of elements in device memory.
#pragma once

#include <initializer_list>

#include "weft/containers/storage.hpp"

namespace weft {

/// Owns device memory. Every constructor and assignment is complete when it returns.
template <class T>
class vector : public detail::storage<T, 1> {
  using base = detail::storage<T, 1>;

 public:
  vector() = default;
  vector(index size, uninitialized_t /*tag*/) : base(detail::vector_extent(size)) {}
  explicit vector(index size) : vector(size, uninitialized) { this->set_to_zero(); }
  vector(index size, const T& value) : vector(size, uninitialized) { this->set_to(value); }
  vector(std::initializer_list<T> values) : vector(static_cast<index>(values.size()), uninitialized) {
    this->set_from_host(values.begin());
  }

  /// Evaluates a view, or converts the elements of another container.
  template <operand X>
  explicit(!detail::own_view<X>) vector(const X& x) {
    this->assign(x);
  }

  template <operand X>
  vector& operator=(const X& x) {
    this->assign(x);
    return *this;
  }

  friend void swap(vector& a, vector& b) noexcept { a.exchange_with(b); }
};

template <operand X>
vector(const X&) -> vector<value_t<X>>;

}  // namespace weft

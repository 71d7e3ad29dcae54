// Host memory for elements on their way to or from the device.
#pragma once

#include <cstddef>
#include <memory>

#include "weft/core/config.hpp"

namespace weft::detail {

/// Unset host memory for `count` values of a type that may have no default constructor.
template <class T>
class host_buffer {
 public:
  explicit host_buffer(index count)
      : count_(static_cast<std::size_t>(count)), data_(std::allocator<T>().allocate(count_)) {}
  host_buffer(const host_buffer&) = delete;
  host_buffer& operator=(const host_buffer&) = delete;
  ~host_buffer() { std::allocator<T>().deallocate(data_, count_); }

  T* begin() const { return data_; }
  T* end() const { return data_ + count_; }

 private:
  std::size_t count_;
  T* data_;
};

}  // namespace weft::detail

// vector_view and matrix_view: device memory that someone else owns. Both can be members of a kernel's functor.
#pragma once

#include <string>
#include <type_traits>

#include "weft/containers/storage.hpp"
#include "weft/core/errors.hpp"
#include "weft/detail/device/bounds.hpp"
#include "weft/detail/dispatch/functor_memory.hpp"
#include "weft/detail/runtime/region.hpp"

namespace weft {
namespace detail {

/// X is strided memory of this rank that a T* can point into, and is not a container about to be destroyed.
template <class X, class T, int Rank>
concept lends = device_operand<X> && rank_of<X> == Rank && is_strided<typename view_t<X&>::access_type> &&
                std::is_same_v<value_t<X>, std::remove_const_t<T>> &&
                std::is_convertible_v<decltype(std::declval<view_t<X&>>().data()), T*> &&
                (std::is_lvalue_reference_v<X> || own_view<X>);

/// `x` as a view. Throws value_error if it is a temporary, and all that keeps its memory alive.
template <class X>
auto lent(const char* call, X& x) {
  if constexpr (!std::is_lvalue_reference_v<X> && requires { x.owner(); }) {
    if (x.owner().is_last()) {
      throw value_error(std::string(call) +
                        ": this view holds a temporary that is about to go; keep it in an auto variable");
    }
  }
  return to_view(x);
}

template <class Access>
constexpr void require_memory() {
  static_assert(is_strided<Access>, "weft: a lazy view has no memory to share; store it in a vector or matrix first");
}

/// lent(), for a caller that takes any operand.
template <class X>
auto lent_memory(const char* call, X& x) {
  require_memory<typename view_t<X&>::access_type>();
  static_assert(std::is_lvalue_reference_v<X> || own_view<X>,
                "weft: this container is about to be destroyed; keep it in a variable");
  return lent<X>(call, x);
}

template <class T>
strided<T> borrow(const char* call, T* data, extent shape, index row_stride, index col_stride) {
  require_usable(call, {data, shape, row_stride, col_stride, sizeof(T), alignof(T)});
  // A stride that is never taken may be anything, but kernels multiply it by a tile's height before they see that.
  const auto tamed = [&](index stride, index count) {
    constexpr index beyond_memory = index{1} << 40;
    return (count == 1 || shape.size() == 0) && max_of(stride, -stride) > beyond_memory ? 0 : stride;
  };
  return {data, tamed(row_stride, shape.rows), tamed(col_stride, shape.cols)};
}

/// Strided memory behind a mark, by which a search of a functor's bytes finds it.
template <class T>
struct marked_memory {
  marked_span marked;
  strided<T> access{nullptr, 0, 1};
};

template <class T>
marked_memory<T> with_mark(const strided<T>& access, extent shape) {
  return {{.span = span_of(access.memory(shape))}, access};
}

// The errors of deleted constructors show these names.
struct copy_host_memory_with_to_device_first {};
struct change_the_rank_with_flatten_or_as_matrix {};
struct store_the_lazy_view_in_a_container_first {};
struct borrow_elements_as_their_own_type {};
struct keep_the_container_in_a_variable {};
struct borrow_read_only_elements_as_const {};

/// What to do about an X that does not lend.
template <operand X, class T, int Rank>
  requires(!lends<X, T, Rank>)
constexpr auto refusal_to_lend() {
  if constexpr (host_range<X>) {
    return copy_host_memory_with_to_device_first{};
  } else if constexpr (rank_of<X> != Rank) {
    return change_the_rank_with_flatten_or_as_matrix{};
  } else if constexpr (!is_strided<typename view_t<X&>::access_type>) {
    return store_the_lazy_view_in_a_container_first{};
  } else if constexpr (!std::is_same_v<value_t<X>, std::remove_const_t<T>>) {
    return borrow_elements_as_their_own_type{};
  } else if constexpr (!std::is_lvalue_reference_v<X> && !own_view<X>) {
    return keep_the_container_in_a_variable{};
  } else {
    return borrow_read_only_elements_as_const{};
  }
}

/// The elements of X, const unless they can be written.
template <class X>
using lent_t = std::conditional_t<writable_access<typename view_t<X&>::access_type>, value_t<X>, const value_t<X>>;

template <class T>
WEFT_HOST_DEVICE void require_kernel_code() {
  static_assert(WEFT_COMPILES_KERNELS || never<T>, "weft: only kernels can read device memory; use weft::to_host");
#if defined(WEFT_BACKEND_CUDA) && !defined(__CUDA_ARCH__)
  throw value_error("view: only kernels can read device memory; use weft::to_host");
#endif
}

}  // namespace detail

/// Borrows `size` elements, `stride` apart. Throws value_error if the GPU cannot reach them.
template <class T>
class vector_view {
 public:
  using value_type = std::remove_const_t<T>;

  vector_view() = default;
  vector_view(T* data, index size, index stride = 1)
      : memory_(detail::with_mark(detail::borrow("vector_view", data, detail::vector_extent(size), 0, stride),
                                  detail::vector_extent(size))),
        size_(size) {}

  template <detail::lends<T, 1> X>
    requires(!std::is_same_v<std::remove_cvref_t<X>, vector_view>)
  vector_view(X&& x) {  // NOLINT(bugprone-forwarding-reference-overload)
    const auto v = detail::lent<X>("vector_view", x);
    memory_ = detail::with_mark<T>({v.data(), v.access().row_stride, v.access().col_stride}, v.shape());
    size_ = v.size();
  }

  // Explicit, or a function with overloads for several kinds of view could not be given a container.
  template <class X, class Advice = decltype(detail::refusal_to_lend<X, T, 1>())>
  explicit vector_view(X&&) = delete;  // NOLINT(bugprone-forwarding-reference-overload)

  // Assigning to a temporary would do nothing: weft::copy writes elements.
  vector_view(const vector_view&) = default;
  vector_view& operator=(const vector_view&) & = default;

  WEFT_HOST_DEVICE index size() const { return size_; }
  WEFT_HOST_DEVICE index stride() const { return memory_.access.col_stride; }
  WEFT_HOST_DEVICE T* data() const { return memory_.access.data; }

  /// An element, for use inside a kernel.
  WEFT_HOST_DEVICE T& operator[](index i) const {
    detail::require_kernel_code<T>();
    WEFT_CHECK_INDEX("vector_view", i, size_);
    return memory_.access(0, i);
  }

  WEFT_REFUSE_HOST_LOOPS;

  view<1, detail::strided<T>> as_view() const { return {memory_.access, detail::vector_extent(size_)}; }

 private:
  detail::marked_memory<T> memory_;
  index size_ = 0;
};

/// Borrows `rows` x `cols` elements, row-major unless strides are given. Throws value_error if the GPU cannot reach
/// them.
template <class T>
class matrix_view {
 public:
  using value_type = std::remove_const_t<T>;

  matrix_view() = default;
  matrix_view(T* data, index rows, index cols) : matrix_view(data, rows, cols, cols, 1) {}
  matrix_view(T* data, index rows, index cols, index row_stride, index col_stride = 1)
      : memory_(
            detail::with_mark(detail::borrow("matrix_view", data, {rows, cols}, row_stride, col_stride), {rows, cols})),
        rows_(rows),
        cols_(cols) {}

  template <detail::lends<T, 2> X>
    requires(!std::is_same_v<std::remove_cvref_t<X>, matrix_view>)
  matrix_view(X&& x) {  // NOLINT(bugprone-forwarding-reference-overload)
    const auto v = detail::lent<X>("matrix_view", x);
    memory_ = detail::with_mark<T>({v.data(), v.access().row_stride, v.access().col_stride}, v.shape());
    rows_ = v.rows();
    cols_ = v.cols();
  }

  template <class X, class Advice = decltype(detail::refusal_to_lend<X, T, 2>())>
  explicit matrix_view(X&&) = delete;  // NOLINT(bugprone-forwarding-reference-overload)

  // Assigning to a temporary would do nothing: weft::copy writes elements.
  matrix_view(const matrix_view&) = default;
  matrix_view& operator=(const matrix_view&) & = default;

  WEFT_HOST_DEVICE index rows() const { return rows_; }
  WEFT_HOST_DEVICE index cols() const { return cols_; }
  WEFT_HOST_DEVICE index size() const { return rows_ * cols_; }
  WEFT_HOST_DEVICE index row_stride() const { return memory_.access.row_stride; }
  WEFT_HOST_DEVICE index col_stride() const { return memory_.access.col_stride; }
  WEFT_HOST_DEVICE T* data() const { return memory_.access.data; }

  /// An element, for use inside a kernel.
  WEFT_HOST_DEVICE T& operator()(index row, index col) const {
    detail::require_kernel_code<T>();
    WEFT_CHECK_INDEX("matrix_view row", row, rows_);
    WEFT_CHECK_INDEX("matrix_view column", col, cols_);
    return memory_.access(row, col);
  }

  WEFT_REFUSE_HOST_LOOPS;

  view<2, detail::strided<T>> as_view() const { return {memory_.access, {rows_, cols_}}; }

 private:
  detail::marked_memory<T> memory_;
  index rows_ = 0;
  index cols_ = 0;
};

template <operand X>
vector_view(X&&) -> vector_view<detail::lent_t<X>>;
template <operand X>
matrix_view(X&&) -> matrix_view<detail::lent_t<X>>;

}  // namespace weft

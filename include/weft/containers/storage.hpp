// What vector and matrix share: dense device memory with value semantics.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "weft/core/operand.hpp"

namespace weft {

/// Asks a container to leave its elements unset.
struct uninitialized_t {
  explicit uninitialized_t() = default;
};
inline constexpr uninitialized_t uninitialized{};

namespace detail {

/// Copies a view into dense memory and waits. Containers sit below the algorithms, so algorithms/copy.hpp defines
/// it, and its name tells anyone who has not included that header.
template <class View>
struct include_weft_algorithms_copy_hpp;

template <class T, class View>
void evaluate(const View& from, T* to) {
  include_weft_algorithms_copy_hpp<View>::evaluate(from, to);
}

template <class T, int Rank>
class storage {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "weft: elements must be trivially copyable, and not const");

 public:
  using value_type = T;

  index size() const { return shape_.size(); }
  bool empty() const { return size() == 0; }
  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }

  view<Rank, strided<T>> as_view() & { return {{data(), shape_.cols, 1}, shape_, memory_}; }
  view<Rank, strided<const T>> as_view() const& { return {{data(), shape_.cols, 1}, shape_, memory_}; }
  view<Rank, strided<T>> as_view() && {
    storage taken(std::move(*this));
    return taken.as_view();
  }
  // A const temporary cannot give up its share. One that is counted apart still shows the view as the only owner.
  view<Rank, strided<const T>> as_view() const&& {
    return {{data(), shape_.cols, 1}, shape_, std::make_shared<keeper>(memory_)};
  }

 protected:
  storage() = default;
  explicit storage(extent shape) : shape_(require_possible(name, shape, sizeof(T))), memory_(allocate(name, bytes())) {}
  storage(const storage& other) : storage(other.shape_) { duplicate(data(), other.data(), bytes()); }
  storage(storage&& other) noexcept : shape_(std::exchange(other.shape_, nothing)), memory_(std::move(other.memory_)) {}
  ~storage() = default;

  storage& operator=(const storage& other) {
    if (this == &other) return *this;
    if (shape_ != other.shape_) return *this = storage(other);
    duplicate(data(), other.data(), bytes());
    return *this;
  }

  storage& operator=(storage&& other) noexcept {
    storage taken(std::move(other));
    std::swap(shape_, taken.shape_);
    memory_.swap(taken.memory_);
    return *this;
  }

  /// Takes the shape and elements of `x`. The memory stays where it is unless the shape changes.
  template <operand X>
  void assign(const X& x) {
    static_assert(rank_of<X> == Rank, "weft: the ranks differ; use views::flatten or as_matrix");
    const auto from = to_input(x);
    if (from.shape() == shape_) return evaluate(from, data());
    storage fresh(from.shape());
    evaluate(from, fresh.data());
    *this = std::move(fresh);
  }

  void set_to_zero() { clear(data(), bytes()); }
  void set_to(const T& value) { repeat_value(data(), static_cast<std::size_t>(size()), &value, sizeof(T)); }
  void set_from_host(const T* values) { upload(data(), values, bytes()); }
  extent shape() const { return shape_; }

 private:
  static constexpr const char* name = Rank == 1 ? "vector" : "matrix";
  static constexpr extent nothing{Rank == 1 ? 1 : 0, 0, Rank};

  std::size_t bytes() const { return static_cast<std::size_t>(size()) * sizeof(T); }

  extent shape_ = nothing;
  std::shared_ptr<void> memory_;
};

template <class T, int Rank>
void derives_from_storage(const storage<T, Rank>&);

/// weft::vector or weft::matrix.
template <class X>
concept container = requires(const std::remove_cvref_t<X>& x) { derives_from_storage(x); };

/// Whether X is a view, which containers convert from implicitly.
template <class X>
concept own_view = own_operand<X> && !container<X>;

}  // namespace detail
}  // namespace weft

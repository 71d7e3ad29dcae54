// What vector and matrix share: dense device memory with value semantics.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "weft/core/operand.hpp"
#include "weft/detail/dispatch/evaluate.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft {

/// Asks a container to leave its elements unset.
struct uninitialized_t {
  explicit uninitialized_t() = default;
};
inline constexpr uninitialized_t uninitialized{};

namespace detail {

template <class T, int Rank>
class storage {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "weft: elements must be trivially copyable, and not const");

 public:
  using value_type = T;

  index size() const { return shape_.size(); }
  bool empty() const { return size() == 0; }
  T* data() {
    owner_.lend();
    return data_;
  }
  const T* data() const {
    owner_.lend();
    return data_;
  }

  WEFT_REFUSE_HOST_LOOPS;
  WEFT_REFUSE_HOST_INDEXING;

  view<Rank, strided<T>> as_view() & { return {{data_, shape_.cols, 1}, shape_, owner_}; }
  view<Rank, strided<const T>> as_view() const& { return {{data_, shape_.cols, 1}, shape_, owner_}; }
  view<Rank, strided<T>> as_view() && {
    storage taken(std::move(*this));
    return {{taken.data_, taken.shape_.cols, 1}, taken.shape_, std::move(taken.owner_)};
  }
  view<Rank, strided<const T>> as_view() const&& { return {{data_, shape_.cols, 1}, shape_, owner_.successor()}; }

  /// Drops all but the first `size` elements of a vector that nothing else has seen. Their memory stays.
  friend void truncate_to(storage& fresh, index size) { fresh.shape_ = vector_extent(size); }

 protected:
  storage() = default;
  explicit storage(extent shape) : shape_(require_possible(name, shape, sizeof(T))) {
    std::shared_ptr<void> memory = allocate(name, bytes());
    data_ = static_cast<T*>(memory.get());
    owner_ = keeper(std::move(memory), range_of(data_, bytes()));
  }
  storage(const storage& other) : storage(other.shape_) { duplicate(data_, other.data_, bytes()); }
  storage(storage&& other) noexcept { exchange_with(other); }
  ~storage() = default;

  storage& operator=(const storage& other) {
    if (this == &other) return *this;
    if (shape_ != other.shape_) return *this = storage(other);
    duplicate(data_, other.data_, bytes());
    return *this;
  }

  /// Takes the memory of `other`, unless that would leave behind a view or pointer that should see the new elements.
  /// Either way `other` is left empty, so swaps, rotations and sorts of containers copy no elements.
  storage& operator=(storage&& other) {  // NOLINT(performance-noexcept-move-constructor): the copy can fail.
    if (this == &other) return *this;
    const bool in_place = shape_ == other.shape_ && owner_.is_watched();
    if (in_place) duplicate(data_, other.data_, bytes());
    storage taken(std::move(other));
    if (in_place) {
      moved_in_ = taken.owner_.is_lent() ? std::move(taken.owner_) : keeper();
    } else {
      exchange_with(taken);
    }
    return *this;
  }

  void exchange_with(storage& other) noexcept {
    std::swap(shape_, other.shape_);
    std::swap(data_, other.data_);
    std::swap(owner_, other.owner_);
    std::swap(moved_in_, other.moved_in_);
  }

  /// Takes the shape and elements of `x`. The memory stays where it is unless the shape changes.
  template <operand X>
  void assign(const X& x) {
    static_assert(rank_of<X> == Rank, "weft: the ranks differ; use views::flatten or as_matrix");
    const auto from = to_input(x);
    // A view that may turn out to hold a bad index must not cost the elements that are here.
    if (from.shape() == shape_ && !holds_reporter<input_access_t<X>>) return evaluate(from, as_view());
    storage fresh(from.shape());
    evaluate(from, fresh.as_view());
    *this = std::move(fresh);
  }

  void set_to_zero() { clear(data_, bytes()); }
  void set_to(const T& value) { repeat_value(data_, static_cast<std::size_t>(size()), &value, sizeof(T)); }
  void set_from_host(const T* values) { upload(data_, values, bytes()); }
  extent shape() const { return shape_; }

 private:
  static constexpr const char* name = Rank == 1 ? "vector" : "matrix";
  static constexpr extent nothing{Rank == 1 ? 1 : 0, 0, Rank};

  std::size_t bytes() const { return static_cast<std::size_t>(size()) * sizeof(T); }

  extent shape_ = nothing;
  T* data_ = nullptr;
  keeper owner_;
  keeper
      moved_in_;  ///< Lent memory that the last move copied from. A pointer does not dangle when its container moves.
};

/// A container's memory, for a use that keeps no pointer and so need not count as lending it.
template <class T, int Rank>
T* memory_of(storage<T, Rank>& container) {
  return container.as_view().access().data;
}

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

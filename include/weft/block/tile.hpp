// What a block's shared memory is declared from: tile and per_thread.
#pragma once

#include "weft/detail/device/bounds.hpp"
#include "weft/detail/device/slots.hpp"

namespace weft {
namespace detail {

#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
[[gnu::error("weft: this constant index is out of range")]] void constant_index_out_of_range();
#define WEFT_INDEXING [[gnu::always_inline]] inline
#define WEFT_REJECT_CONSTANT(at, size) \
  if (__builtin_constant_p(at) && ((at) < 0 || (at) >= (size))) ::weft::detail::constant_index_out_of_range()
#else
// nvcc cannot tell a literal argument from a variable, so there only get<>() is checked at compile time.
#define WEFT_INDEXING WEFT_HOST_DEVICE WEFT_INLINE
#define WEFT_REJECT_CONSTANT(at, size) static_cast<void>(0)
#endif

template <int At, int Size>
WEFT_HOST_DEVICE constexpr index constant_index() {
  static_assert(At >= 0 && At < Size, "weft: this constant index is out of range");
  return At;
}

}  // namespace detail

/// Rows x Cols elements that all threads of a block share, unset at the start. Each row is followed by Padding unused
/// elements, which can spread a column over the memory's banks.
template <class T, int Rows, int Cols, int Padding = 0>
class tile {
  static_assert(Rows > 0 && Cols > 0 && Padding >= 0, "weft: a tile needs at least one element");

 public:
  using value_type = T;
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  static constexpr int pitch = Cols + Padding;

  WEFT_INDEXING T& operator()(index row, index col) { return values_[offset(row, col)]; }
  WEFT_INDEXING const T& operator()(index row, index col) const { return values_[offset(row, col)]; }

  /// The first element, aligned to 16 bytes. Rows are `pitch` elements apart.
  WEFT_HOST_DEVICE T* data() { return values_.values; }
  WEFT_HOST_DEVICE const T* data() const { return values_.values; }

 private:
  WEFT_INDEXING static int offset(index row, index col) {
    WEFT_REJECT_CONSTANT(row, Rows);
    WEFT_REJECT_CONSTANT(col, Cols);
    WEFT_CHECK_INDEX("tile row", row, Rows);
    WEFT_CHECK_INDEX("tile column", col, Cols);
    return static_cast<int>(row) * pitch + static_cast<int>(col);
  }

  alignas(alignof(T) > 16 ? alignof(T) : 16) detail::slots<T, Rows * pitch> values_;
};

/// One thread's N slots of a per_thread.
template <class T, int N, int Threads>
class thread_slots {
 public:
  WEFT_HOST_DEVICE explicit thread_slots(T* first) : first_(first) {}

  WEFT_HOST_DEVICE static constexpr int size() { return N; }

  WEFT_INDEXING T& operator[](index slot) const {
    WEFT_REJECT_CONSTANT(slot, N);
    detail::require_index("per_thread slot", slot, N);  // In every build: it is free for constants and unrolled loops.
    return first_[static_cast<int>(slot) * Threads];
  }

 private:
  T* first_;
};

/// N slots of shared memory for each of Threads threads, unset at the start. `block.own(slots)` gives a thread its own.
template <class T, int N, int Threads>
class per_thread {
 public:
  /// Any thread's slots. Call `block.sync()` between its writes and another thread's reads.
  WEFT_INDEXING thread_slots<T, N, Threads> of(index thread) {
    WEFT_REJECT_CONSTANT(thread, Threads);
    WEFT_CHECK_INDEX("per_thread thread", thread, Threads);
    return thread_slots<T, N, Threads>(values_.data() + thread);
  }

 private:
  tile<T, N, Threads> values_;  // Neighbouring threads are in neighbouring banks.
};

/// The element at a constant position, which does not compile if it is out of range.
template <int Row, int Col, class T, int Rows, int Cols, int Padding>
WEFT_HOST_DEVICE T& get(tile<T, Rows, Cols, Padding>& from) {
  return from(detail::constant_index<Row, Rows>(), detail::constant_index<Col, Cols>());
}

/// The slot with a constant number, which does not compile if it is out of range.
template <int Slot, class T, int N, int Threads>
WEFT_HOST_DEVICE T& get(thread_slots<T, N, Threads> from) {
  return from[detail::constant_index<Slot, N>()];
}

}  // namespace weft

#undef WEFT_INDEXING
#undef WEFT_REJECT_CONSTANT

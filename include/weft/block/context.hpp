// What a block's functor is given: where it is, and what its threads can do together.
#pragma once

#include "weft/block/tile.hpp"
#include "weft/detail/device/functor_result.hpp"
#include "weft/detail/device/numbers.hpp"

namespace weft {

inline constexpr int warp_size = 32;

namespace detail {

/// The functor's `shared` type, if it declares one.
template <class Body>
struct shared_of {
  struct type {};
};
template <class Body>
  requires requires { typename Body::shared; }
struct shared_of<Body> {
  using type = typename Body::shared;
  static_assert(sizeof(type) <= 227 * 1024,
                "weft: struct shared is over the 227 KiB that a block can have; use smaller tiles");
  static_assert(std::is_trivially_destructible_v<type>,
                "weft: struct shared is never destroyed; give it no destructor");
};

template <class Body>
using shared_t = typename shared_of<Body>::type;

template <class Body, class Block>
WEFT_DEVICE WEFT_INLINE void run_body(const Body& body, Block& block, shared_t<Body>& shared) {
  if constexpr (requires { typename Body::shared; }) {
    static_assert(std::is_invocable_v<callee_t<Body>, Block&, shared_t<Body>&>,
                  "weft: with a struct shared, write template <class Block> void operator()(Block&, shared&) const");
    body(block, shared);
  } else {
    static_assert(std::is_invocable_v<callee_t<Body>, Block&>,
                  "weft: with no struct shared, write template <class Block> void operator()(Block&) const");
    body(block);
  }
}

/// Copies N values in one access. Both addresses must be multiples of their size.
template <int N, class T>
WEFT_DEVICE WEFT_INLINE void copy_aligned(T* to, const T* from) {
  constexpr std::size_t bytes = N * sizeof(T);
  if constexpr (N == 1 && (on_gpu || !std::is_arithmetic_v<T>)) {
    *to = *from;
  } else if constexpr (N == 1) {
    std::memcpy(to, from, bytes);  // The word may stand for several smaller values.
  } else {
    static_assert(bytes == 2 || bytes == 4 || bytes == 8 || bytes == 16, "weft: one access moves 2, 4, 8 or 16 bytes");
    struct alignas(bytes) packet {
      slots<T, N> values;
    };
#ifdef __CUDA_ARCH__
    *reinterpret_cast<packet*>(to) = *reinterpret_cast<const packet*>(from);
#else
    // Bound to references so that UBSan reports the misalignment that would fault on a GPU.
    std::memcpy(static_cast<void*>(&(*reinterpret_cast<packet*>(to)).values),
                &(*reinterpret_cast<const packet*>(from)).values, bytes);
#endif
  }
}

}  // namespace detail

/// One thread's handle on its block. `Machine` is the GPU's intrinsics, or the host threads that stand in for them.
template <class Grid, class Machine>
class block_context {
 public:
  static constexpr int threads = Grid::threads;

  WEFT_DEVICE block_context(Machine machine, index number, index grid_cols)
      : machine_(machine), number_(number), grid_cols_(grid_cols) {}

  // This thread within its block. Threads are numbered row by row.
  WEFT_DEVICE int thread() const { return machine_.thread(); }
  WEFT_DEVICE int thread_row() const { return thread() / Grid::thread_cols; }
  WEFT_DEVICE int thread_col() const { return thread() % Grid::thread_cols; }
  WEFT_DEVICE int lane() const { return thread() % warp_size; }
  WEFT_DEVICE int warp() const { return thread() / warp_size; }

  // This block within the grid. Blocks are numbered row by row, and run in no fixed order.
  WEFT_DEVICE index number() const { return number_; }
  WEFT_DEVICE index block_row() const { return number_ / grid_cols_; }
  WEFT_DEVICE index block_col() const { return number_ % grid_cols_; }

  // This thread within the grid. Under `tiles`, that is its element, which may lie past the edge.
  WEFT_DEVICE index row() const { return block_row() * Grid::thread_rows + thread_row(); }
  WEFT_DEVICE index col() const { return block_col() * Grid::thread_cols + thread_col(); }

  /// Waits for every thread of the block, and makes their writes visible.
  WEFT_DEVICE void sync() const { machine_.sync(); }

  /// sync(), and whether any thread passed true.
  WEFT_DEVICE bool any(bool condition) const { return machine_.any(condition); }

  /// The `value` of the given lane of this warp. Every lane must call it.
  template <class T>
  WEFT_DEVICE T shuffle(const T& value, int from_lane) const {
    static_assert(threads % warp_size == 0, "weft: shuffles need a block of whole warps");
    return machine_.shuffle(value, from_lane & (warp_size - 1));
  }

  /// The `value` of the lane `distance` higher, wrapping round at the end of the warp.
  template <class T>
  WEFT_DEVICE T shuffle_down(const T& value, int distance) const {
    return shuffle(value, lane() + distance);
  }

  /// A bit for each lane of this warp that passed true. Every lane must call it.
  WEFT_DEVICE unsigned ballot(bool condition) const {
    static_assert(threads % warp_size == 0, "weft: a ballot needs a block of whole warps");
    return machine_.ballot(condition);
  }

  /// sync() for this warp alone.
  WEFT_DEVICE void sync_warp() const { machine_.sync_warp(); }

  /// Raises `*at` to at least `value`, whatever other threads of any block do to it.
  WEFT_DEVICE void atomic_max(unsigned* at, unsigned value) const { machine_.atomic_max(at, value); }

  /// Adds 1 to a counter in shared or device memory, whatever other threads do to it. Returns what it held before.
  WEFT_DEVICE unsigned atomic_increment(unsigned* at) const { return machine_.atomic_increment(at); }

  // A word that threads of any block share. These order no other access to memory.
  WEFT_DEVICE std::uint64_t atomic_load(std::uint64_t* at) const { return machine_.atomic_load(at); }
  WEFT_DEVICE void atomic_store(std::uint64_t* at, std::uint64_t value) const { machine_.atomic_store(at, value); }

  /// Adds to such a word, and returns what it held before.
  WEFT_DEVICE std::uint64_t atomic_add(std::uint64_t* at, std::uint64_t value) const {
    return machine_.atomic_add(at, value);
  }

  /// This thread's slots.
  template <class T, int N, int Threads>
  WEFT_DEVICE thread_slots<T, N, Threads> own(per_thread<T, N, Threads>& slots) const {
    static_assert(Threads == threads, "weft: a per_thread must be declared for as many threads as the block has");
    return slots.of(thread());
  }

  /// Fills `to` from the part of `m` whose corner is (`row0`, `col0`), with `outside` past the edges of `m`.
  template <class M, class T, int Rows, int Cols, int Padding>
  WEFT_DEVICE void load(const M& m, index row0, index col0, tile<T, Rows, Cols, Padding>& to,
                        const std::type_identity_t<T>& outside = T{}) const {
    for (int n = thread(); n < Rows * Cols; n += threads) {
      const index i = row0 + n / Cols;
      const index j = col0 + n % Cols;
      to(n / Cols, n % Cols) = holds(m, i, j) ? detail::convert<T>(element(m, i, j)) : outside;
    }
  }

  /// Writes `from` to the part of `m` whose corner is (`row0`, `col0`), skipping what lies past the edges of `m`.
  template <class M, class T, int Rows, int Cols, int Padding>
  WEFT_DEVICE void store(const tile<T, Rows, Cols, Padding>& from, const M& m, index row0, index col0) const {
    for (int n = thread(); n < Rows * Cols; n += threads) {
      const index i = row0 + n / Cols;
      const index j = col0 + n % Cols;
      if (holds(m, i, j)) element(m, i, j) = detail::convert<typename M::value_type>(from(n / Cols, n % Cols));
    }
  }

  /// load() of this block's own tile of `m`.
  template <class M, class T, int Rows, int Cols, int Padding>
  WEFT_DEVICE void load(const M& m, tile<T, Rows, Cols, Padding>& to,
                        const std::type_identity_t<T>& outside = T{}) const {
    load(m, block_row() * Rows, block_col() * Cols, to, outside);
  }

  /// store() to this block's own tile of `m`.
  template <class M, class T, int Rows, int Cols, int Padding>
  WEFT_DEVICE void store(const tile<T, Rows, Cols, Padding>& from, const M& m) const {
    store(from, m, block_row() * Rows, block_col() * Cols);
  }

  /// Reads N values, 16 bytes by default, in one access. `from` must be a multiple of that many bytes.
  template <class T, int N = detail::per_16_bytes<T>>
  WEFT_DEVICE WEFT_INLINE void load_wide(T* to, const T* from) const {
    alignas(alignment<T, N>) detail::slots<T, N> packet;
    detail::copy_aligned<N>(packet.values, from);
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) to[i] = packet[i];
  }

  /// Writes N values, 16 bytes by default, in one access. `to` must be a multiple of that many bytes.
  template <class T, int N = detail::per_16_bytes<T>>
  WEFT_DEVICE WEFT_INLINE void store_wide(T* to, const T* from) const {
    alignas(alignment<T, N>) detail::slots<T, N> packet;
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) packet[i] = from[i];
    detail::copy_aligned<N>(to, packet.values);
  }

  /// Starts a copy of one value from device memory to shared memory: 4, 8 or 16 bytes, aligned to its size.
  template <class T>
  WEFT_DEVICE WEFT_INLINE void copy_async(T* to, const T* from) const {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16, "weft: this copy moves 4, 8 or 16 bytes");
    machine_.template copy_async<sizeof(T)>(to, from);
  }

  /// Starts a copy of 16 bytes from device memory to shared memory. Both addresses must be multiples of 16.
  template <class T>
  WEFT_DEVICE WEFT_INLINE void copy_async_wide(T* to, const T* from) const {
    static_assert(16 % sizeof(T) == 0, "weft: 16 bytes must be a whole number of values");
    machine_.template copy_async<16>(to, from);
  }

  /// Starts a copy of N values that no block reads again: 4, 8 or 16 bytes, aligned to their size.
  template <int N = 1, class T>
  WEFT_DEVICE WEFT_INLINE void stream_async(T* to, const T* from) const {
    if constexpr (N * sizeof(T) == 16) {
      machine_.stream_16_async(to, from);
    } else {
      machine_.template copy_async<N * sizeof(T)>(to, from);
    }
  }

  /// Hints that the 128 bytes of device memory around `at` will soon be read, by any block.
  WEFT_DEVICE void prefetch(const void* at) const { machine_.prefetch(at); }

  /// Waits for this thread's copies. Other threads see them after the next sync().
  WEFT_DEVICE void wait_for_copies() const { machine_.wait_for_copies(); }

 private:
  template <class T, int N>
  static constexpr std::size_t alignment = N == 1 ? alignof(T) : N * sizeof(T);

  // A vector_view is one row.
  template <class M>
  WEFT_DEVICE static bool holds(const M& m, index i, index j) {
    if constexpr (requires { m.rows(); }) {
      return i >= 0 && i < m.rows() && j >= 0 && j < m.cols();
    } else {
      return i == 0 && j >= 0 && j < m.size();
    }
  }

  template <class M>
  WEFT_DEVICE static auto& element(const M& m, index i, index j) {
    if constexpr (requires { m.rows(); }) {
      return m(i, j);
    } else {
      return m[j];
    }
  }

  Machine machine_;
  index number_;
  index grid_cols_;
};

}  // namespace weft

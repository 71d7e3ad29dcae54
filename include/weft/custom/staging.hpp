// Moves tiles between device memory and shared memory. Neighbouring threads take neighbouring addresses, whichever
// way a kernel then goes through the tile, so this is the only code that alignment and strides concern.
#pragma once

#include <algorithm>
#include <bit>

#include "weft/custom/patch.hpp"

namespace weft::detail {

/// A block of Threads threads with Each elements of T apiece.
template <class T, int Threads, int Each>
struct staged_size {
  using value_type = T;
  static constexpr int threads = Threads;
  static constexpr int each = Each;
  static constexpr int elements = Threads * Each;
  static constexpr int bits = bits_for(elements);

  /// The eighth is room for a padding.
  using storage = tile<T, 1, elements + elements / 8>;
};

/// 128 bytes a thread spread the cost of finding its place; 16 KiB a block let a dozen blocks overlap their loads.
template <class T>
inline constexpr int staged_each =
    static_cast<int>(std::bit_floor(std::max<std::size_t>(1, (on_gpu ? 128 : 32) / sizeof(T))));

template <class T>
using usual_size = staged_size<T, on_gpu ? 128 : 64, staged_each<T>>;

/// Where a tile's elements lie in shared memory: `gap` unused ones follow every 2^`period_bits`, to spread the
/// threads over the banks.
struct padding {
  int period_bits;
  int gap;

  WEFT_DEVICE WEFT_INLINE int place(int n) const { return n + (n >> period_bits) * gap; }
};

/// The padding for threads that start `apart` elements from each other, in groups that read `together` neighbours.
template <class T>
constexpr padding padding_for(int apart, int together) {
  if (static_cast<std::size_t>(together) * sizeof(T) >= 128) return {0, 0};
  const int gap = max_of(together, per_16_bytes<T>);
  return {bits_for(max_of(apart, 8 * gap)), gap};
}

/// Calls `move(number, element)` for the first element of each of this thread's packs of N.
template <int N, class Block, class T, class Move>
WEFT_DEVICE WEFT_INLINE void for_each_pack(Block& block, const strided<T>& x, const window& tile, const Move& move) {
  T* const corner = &x(tile.row0, tile.col0);
  const index col_stride = N > 1 ? 1 : x.col_stride;
  constexpr int round = Block::threads * N;
  const int first = block.thread() * N;
  // A thread keeps its column in a narrow tile, and its row in a tile of one row: either way one step repeats.
  if (tile.width() <= round || tile.rows == 1) {
    if (tile.col_of(first) >= tile.cols) return;
    const int end = tile.rows == 1 ? tile.cols : tile.end();
    const index step = tile.rows == 1 ? round * col_stride : tile.row_of(round) * x.row_stride;
    index offset = tile.row_of(first) * x.row_stride + tile.col_of(first) * col_stride;
    WEFT_ROLLED
    for (int n = first; n < end; n += round, offset += step) move(n, corner[offset]);
  } else {
    WEFT_ROLLED
    for (int n = first; n < tile.end(); n += round) {
      if (tile.col_of(n) < tile.cols) move(n, corner[tile.row_of(n) * x.row_stride + tile.col_of(n) * col_stride]);
    }
  }
}

/// The pack that is the least an asynchronous copy moves.
template <class T>
inline constexpr int per_word = per_16_bytes<T> > 4 ? per_16_bytes<T> / 4 : 1;

/// Copies the tile without passing it through registers, if `x` lies in packs of N.
template <int N, class Block, class T>
WEFT_DEVICE WEFT_INLINE bool try_to_stream(Block& block, const strided<const T>& x, const window& tile, padding pad,
                                           T* staged) {
  if (!tile.packs<N>(x)) return false;
  for_each_pack<N>(block, x, tile,
                   [&](int n, const T& first) { block.template stream_async<N>(staged + pad.place(n), &first); });
  block.wait_for_copies();
  return true;
}

template <int N, int Packs, class Block, class X, class T>
WEFT_DEVICE WEFT_INLINE void stage_through_registers(Block& block, const X& x, const window& tile, padding pad,
                                                     T* staged) {
  WEFT_ROLLED
  for (int first = block.thread() * N; first < tile.end(); first += Block::threads * N * Packs) {
    const patch<N, Packs, Block::threads> part{tile, first};
    slots<typename X::value_type, N * Packs> values;
    read_patch(block, x, part, values);
    WEFT_UNROLL
    for (int i = 0; i < N * Packs; i += N) {
      T* const to = staged + pad.place(part.number(i));
      if constexpr (real_number<T> && std::same_as<T, typename X::value_type> && !std::same_as<T, bool> && on_gpu) {
        // Unset numbers are harmless, and nothing reads their places.
        if (part.holds(i)) block.template store_wide<T, N>(to, &values[i]);
      } else if (part.holds(i + N - 1) && (N <= 4 || N <= tile.width() || tile.cols == tile.width())) {
        store_converted<N>(block, to, &values[i]);
      } else {
        WEFT_UNROLL
        for (int j = 0; j < N; ++j) {
          if (part.holds(i + j)) to[j] = convert<T>(values[i + j]);
        }
      }
    }
  }
}

/// Converts a tile of `x` into `staged`, and waits for the whole block to have done so.
template <class Block, class X, class T>
WEFT_DEVICE WEFT_INLINE void stage(Block& block, const X& x, const window& tile, padding pad, T* staged) {
  if constexpr (std::same_as<X, strided<const T>> && 16 % sizeof(T) == 0) {
    constexpr bool always_streams = sizeof(T) >= 4 && alignof(T) == sizeof(T);
    const bool streamed = (sizeof(T) <= 8 && try_to_stream<per_16_bytes<T>>(block, x, tile, pad, staged)) ||
                          try_to_stream<per_word<T>>(block, x, tile, pad, staged);
    if constexpr (!always_streams) {
      if (!streamed) stage_through_registers<1, 8>(block, x, tile, pad, staged);
    }
  } else {
    constexpr int n = pack_size<X, T>;
    constexpr int packs = widest_element<X> > 16 ? 2 : std::clamp(16 / n, 1, 4);
    stage_through_registers<n, packs>(block, x, tile, pad, staged);
  }
  block.sync();
}

template <int N, class Block, class Out, class T>
WEFT_DEVICE WEFT_INLINE bool try_to_unstage(Block& block, const T* staged, const window& tile, padding pad,
                                            const strided<Out>& to) {
  if (N > 1 && !tile.packs<N>(to)) return false;
  for_each_pack<N>(block, to, tile, [&](int n, Out& first) {
    slots<T, N> values;
    block.template load_wide<T, N>(values.values, staged + pad.place(n));
    store_converted<N>(block, &first, values.values);
  });
  return true;
}

/// Waits for the whole block, and converts `staged` into a tile of `to`.
template <class Block, class Out, class T>
WEFT_DEVICE WEFT_INLINE void unstage(Block& block, const T* staged, const window& tile, padding pad,
                                     const strided<Out>& to) {
  constexpr int n = min_of(per_16_bytes<T>, per_16_bytes<Out>);
  block.sync();
  if constexpr (n > 1) {
    if (try_to_unstage<n>(block, staged, tile, pad, to)) return;
  }
  try_to_unstage<1>(block, staged, tile, pad, to);
}

}  // namespace weft::detail

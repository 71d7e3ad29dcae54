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
using usual_size = staged_size<T, (sizeof(T) > 256 ? 32 : (on_gpu ? 128 : 64)), staged_each<T>>;

/// How many blocks of usual_size to leave registers for. Lazy views are staged through registers, and need more.
template <class From, class Sum>
inline constexpr int usual_residents = sizeof(Sum) > 16 ? 4 : (is_strided<From> ? 8 : 5);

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
WEFT_DEVICE WEFT_INLINE void for_each_pack(Block& block, const strided<T>& corner, const window& tile,
                                           const Move& move) {
  constexpr int round = Block::threads * N;
  constexpr int batch = 4;
  // A thread goes along a tile of one row, and otherwise down one column after another: either way one step repeats.
  const bool one_row = tile.rows == 1;
  const int turn = max_of(round, tile.width());
  const int step = settled(one_row ? round : turn);
  const int end = settled(one_row ? tile.cols : tile.end());
  const index jump = one_row ? round * (N > 1 ? 1 : corner.col_stride) : tile.row_of(turn) * corner.row_stride;
  WEFT_ROLLED
  for (int first = block.thread() * N; first < step && tile.holds(first); first += round) {
    T* const start = &tile.at<N>(corner, first);
    index offset = 0;
    int n = first;
    WEFT_ROLLED
    while (n + (batch - 1) * step < end) {
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k, n += step, offset += jump) move(n, start[offset]);
    }
    WEFT_ROLLED
    for (; n < end; n += step, offset += jump) move(n, start[offset]);
  }
}

/// The pack that is the least an asynchronous copy moves.
template <class T>
inline constexpr int per_word = per_16_bytes<T> > 4 ? per_16_bytes<T> / 4 : 1;

/// Copies the tile without passing it through registers, if it lies in packs of N.
template <int N, class Block, class T>
WEFT_DEVICE WEFT_INLINE bool try_to_stream(Block& block, const strided<const T>& corner, const window& tile,
                                           padding pad, T* staged) {
  if (!tile.packs<N>(corner)) return false;
  for_each_pack<N>(block, corner, tile,
                   [&](int n, const T& first) { block.template stream_async<N>(staged + pad.place(n), &first); });
  block.wait_for_copies();
  return true;
}

template <int N, class Block, class X, class T>
WEFT_DEVICE WEFT_INLINE void stage_through_registers(Block& block, const X& x, const window& tile, padding pad,
                                                     T* staged) {
  // 64 bytes a thread are in flight, where registers allow.
  constexpr int packs = std::clamp(static_cast<int>(64 / (N * widest_element<X>)), 1, min_of(8, 32 / N));
  WEFT_ROLLED
  for (int first = block.thread() * N; first < tile.end(); first += Block::threads * N * packs) {
    const patch<N, packs, Block::threads> part{tile, first};
    slots<typename X::value_type, N * packs> values;
    read_patch(block, x, part, values);
    part.for_each([&](int i, int n) { store_converted<N>(block, staged + pad.place(n), &values[i]); });
  }
}

WEFT_DEVICE WEFT_INLINE std::uint32_t aligned_word(const unsigned char* at) {
  std::uint32_t word;
  memcpy(&word, __builtin_assume_aligned(at, 4), 4);
  return word;
}

/// Stages rows of 1- or 2-byte elements that start anywhere. Each 16 bytes are cut from the five aligned words around
/// them, unless those reach outside the span of the tile, where the memory may not be the operand's.
template <class Block, class T>
WEFT_DEVICE WEFT_INLINE bool try_to_stage_shifted(Block& block, const strided<const T>& corner, const window& tile,
                                                  padding pad, T* staged) {
  constexpr int pack = per_16_bytes<T>;
  constexpr int batch = 4;
  if (corner.col_stride != 1 || tile.width() < pack || corner.row_stride < 0) return false;
  const auto* const begin = reinterpret_cast<const unsigned char*>(corner.data);
  const index bytes = ((tile.rows - 1) * corner.row_stride + tile.cols) * index{sizeof(T)};
  WEFT_ROLLED
  for (int first = block.thread() * pack; first < tile.end(); first += Block::threads * pack * batch) {
    const patch<pack, batch, Block::threads> part{tile, first};
    std::uint32_t words[batch][5] = {};
    int shifts[batch] = {};
    part.for_each([&](int i, int n) {
      const auto* const from = reinterpret_cast<const unsigned char*>(&tile.at<pack>(corner, n));
      const auto skipped = static_cast<int>(reinterpret_cast<std::uintptr_t>(from) % 4);
      const index offset = from - begin - skipped;
      shifts[i / pack] = offset >= 0 && offset + 20 <= bytes ? 8 * skipped : -1;
      if (shifts[i / pack] < 0) return;
      WEFT_UNROLL
      for (int w = 0; w < 5; ++w) words[i / pack][w] = aligned_word(from - skipped + 4 * w);
    });
    part.for_each([&](int i, int n) {
      T* const to = staged + pad.place(n);
      if (shifts[i / pack] < 0) {
        WEFT_ROLLED
        for (int j = 0; j < min_of(pack, tile.cols - tile.col_of(n)); ++j) to[j] = (&tile.at<pack>(corner, n))[j];
        return;
      }
      std::uint32_t cut[4];
      WEFT_UNROLL
      for (int w = 0; w < 4; ++w) {
        const std::uint64_t pair = std::uint64_t{words[i / pack][w + 1]} << 32 | words[i / pack][w];
        cut[w] = static_cast<std::uint32_t>(pair >> (shifts[i / pack] & 31));
      }
      block.store_wide(reinterpret_cast<std::uint32_t*>(to), cut);
    });
  }
  return true;
}

/// Converts a tile of `x` into `staged`, and waits for the whole block to have done so.
template <class Block, class X, class T>
WEFT_DEVICE WEFT_INLINE void stage(Block& block, const X& x, const window& tile, padding pad, T* staged) {
  if constexpr (std::same_as<X, strided<const T>> && 16 % sizeof(T) == 0) {
    constexpr bool always_streams = sizeof(T) >= 4 && alignof(T) == sizeof(T);
    const X corner = tile.of(x);
    bool streamed = try_to_stream<per_16_bytes<T>>(block, corner, tile, pad, staged);
    if constexpr (sizeof(T) < 16) streamed = streamed || try_to_stream<per_word<T>>(block, corner, tile, pad, staged);
    if constexpr (sizeof(T) < 4) streamed = streamed || try_to_stage_shifted(block, corner, tile, pad, staged);
    if constexpr (!always_streams) {
      if (!streamed) stage_through_registers<1>(block, x, tile, pad, staged);
    }
  } else {
    constexpr int n = pack_size<X, T>;
    const bool packed = tile.cols % n == 0 && packable<n>(x, tile.row0 == 0 && tile.rows == 1);
    if constexpr (n > 1) {
      if (packed) stage_through_registers<n>(block, x, tile, pad, staged);
    }
    if (n == 1 || !packed) stage_through_registers<1>(block, x, tile, pad, staged);
  }
  block.sync();
}

template <int N, class Block, class Out, class T>
WEFT_DEVICE WEFT_INLINE bool try_to_unstage(Block& block, const T* staged, const window& tile, padding pad,
                                            const strided<Out>& corner) {
  if (N > 1 && !tile.packs<N>(corner)) return false;
  for_each_pack<N>(block, corner, tile, [&](int n, Out& first) {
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
  const strided<Out> corner = tile.of(to);
  block.sync();
  if constexpr (n > 1) {
    if (try_to_unstage<n>(block, staged, tile, pad, corner)) return;
  }
  try_to_unstage<1>(block, staged, tile, pad, corner);
}

}  // namespace weft::detail

// Many small products of half types, from blocks that lie end to end. They are copied just as they lie, since to
// arrange so narrow an element costs more than to multiply it.
#pragma once

#include "weft/block/context.hpp"
#include "weft/detail/device/products/terms.hpp"
#include "weft/detail/device/words.hpp"

namespace weft::detail {

/// `mma.sync` on 16 x 8 of a and 8 x 8 of b. Lane 4g + t holds two steps of k from 2t on: of a, in rows g and g + 8,
/// and of b in column g. Its sums are in those rows, at columns 2t and 2t + 1.
template <class Half, class Block>
WEFT_DEVICE WEFT_INLINE void multiply_fragments([[maybe_unused]] Block& block, float* sums, unsigned upper,
                                                unsigned lower, unsigned b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define WEFT_MMA(type)                                                      \
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32." type "." type        \
               ".f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"   \
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) \
               : "r"(upper), "r"(lower), "r"(b))
  if constexpr (std::same_as<Half, __half>) {
    WEFT_MMA("f16");
  } else {
    WEFT_MMA("bf16");
  }
#undef WEFT_MMA
#else
  const auto step = [](unsigned pair, int which) -> float {
    return convert<float>(same_bits<Half>(static_cast<std::uint16_t>(pair >> 16 * which)));
  };
  for (int t = 0; t < 4; ++t) {
    const auto rows = block.shuffle(words<2, unsigned>{{upper, lower}}, (block.lane() & ~3) + t);
    for (int col = 0; col < 2; ++col) {
      const unsigned column = block.shuffle(b, 4 * (block.lane() % 4 * 2 + col) + t);
      for (int n = 0; n < 4; ++n) sums[n / 2 * 2 + col] += step(rows.all[n / 2], n % 2) * step(column, n % 2);
    }
  }
#endif
}

/// Blocks with no gaps within or between them.
template <class T>
struct dense_blocks {
  T* data;
  int size;    ///< Of one.
  int down;    ///< The step to its next row...
  int across;  ///< ...and to its next column.
};

/// No side is longer than Side. Up to 4 a thread takes a product, and beyond that a warp.
template <int Side, class Half, class C>
struct tiny_half_kernel {
  static constexpr int threads = on_gpu ? 128 : 32;
  static constexpr int capacity = on_gpu ? 4096 : 1024;  ///< Of each operand, in elements.
  static constexpr int resident_blocks = Side <= 16 ? 8 : 6;
  using math = ordinary_arithmetic<float, float, float>;

  /// Elements keep their place within 16 bytes.
  template <class T>
  using room = slots<T, capacity + 16 / sizeof(T)>;

  struct shared {
    alignas(16) room<Half> a;
    alignas(16) room<Half> b;
    alignas(16) room<C> c;
  };

  dense_blocks<const Half> a;
  dense_blocks<const Half> b;
  dense_blocks<C> c;
  index count;
  int together;  ///< Matrices for each block.
  int m;
  int n;
  int k;
  bool adds;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const index first = block.number() * together;
    const auto matrices = static_cast<int>(min_of<index>(count - first, together));
    const Half* const left = move<true>(block, s.a.values, a.data + first * a.size, matrices * a.size);
    const Half* const right = move<true>(block, s.b.values, b.data + first * b.size, matrices * b.size);
    C* const out = move<true>(block, s.c.values, c.data + first * c.size, adds ? matrices * c.size : 0);
    block.wait_for_copies();
    block.sync();
    constexpr int team = Side <= 4 ? 1 : warp_size;
    WEFT_ROLLED
    for (int matrix = block.thread() / team; matrix < matrices; matrix += threads / team) {
      if constexpr (team == 1) {
        multiply_alone(left + matrix * a.size, right + matrix * b.size, out + matrix * c.size);
      } else {
        multiply_in_warp(block, left + matrix * a.size, right + matrix * b.size, out + matrix * c.size);
      }
    }
    block.sync();
    move<false>(block, s.c.values, c.data + first * c.size, matrices * c.size);
  }

  /// Copies `length` elements in to `held`, or out of it, and returns where the first is held.
  template <bool In, class Block, class T, class Memory>
  WEFT_DEVICE WEFT_INLINE static T* move(Block& block, T* held, Memory* memory, int length) {
    constexpr int pack = per_16_bytes<T>;
    const auto skew = static_cast<int>(reinterpret_cast<std::uintptr_t>(memory) / sizeof(T) % pack);
    held += skew;
    const int head = min_of(length, (pack - skew) % pack);
    const int tail = length - (length - head) % pack;
    WEFT_ROLLED
    for (int at = head + block.thread() * pack; at < tail; at += threads * pack) {
      if constexpr (In) {
        block.template stream_async<pack>(held + at, memory + at);
      } else {
        copy_aligned<pack>(memory + at, held + at);
      }
    }
    const int at = block.thread() < head ? block.thread() : tail + block.thread() - head;
    if (at >= length) return held;
    if constexpr (In) {
      held[at] = memory[at];
    } else {
      memory[at] = held[at];
    }
    return held;
  }

  WEFT_DEVICE WEFT_INLINE void multiply_alone(const Half* left, const Half* right, C* out) const {
    float sums[Side * Side] = {};
    WEFT_ROLLED
    for (int step = 0; step < k; ++step, left += a.across, right += b.down) {
      float x[Side];
      float y[Side];
      WEFT_UNROLL
      for (int e = 0; e < Side; ++e) {
        x[e] = e < m ? convert<float>(left[e * a.down]) : 0;
        y[e] = e < n ? convert<float>(right[e * b.across]) : 0;
      }
      WEFT_UNROLL
      for (int e = 0; e < Side * Side; ++e) sums[e] += x[e / Side] * y[e % Side];
    }
    store(out, [&](const auto& put) {
      WEFT_UNROLL
      for (int e = 0; e < Side * Side; ++e) put(e / Side, e % Side, sums[e]);
    });
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void multiply_in_warp(Block& block, const Half* left, const Half* right, C* out) const {
    constexpr int eights = Side / 8;
    constexpr int strips = (eights + 1) / 2;
    const int g = block.lane() / 4;
    const int t = block.lane() % 4 * 2;
    float sums[strips * eights * 4] = {};
    WEFT_UNROLL
    for (int step = 0; step < Side; step += 8) {
      // Two steps of k in one line, with zeros past the edges.
      const auto pair_of = [&](const Half* x, int line, int lines, int line_step, int k_step) -> unsigned {
        const auto* const bits = reinterpret_cast<const std::uint16_t*>(x) + line * line_step + (step + t) * k_step;
        const unsigned low = line < lines && step + t < k ? bits[0] : 0;
        const unsigned high = line < lines && step + t + 1 < k ? bits[k_step] : 0;
        return low | high << 16;
      };
      unsigned rows[2 * strips] = {};
      WEFT_UNROLL
      for (int i = 0; i < eights; ++i) rows[i] = pair_of(left, 8 * i + g, m, a.down, a.across);
      WEFT_UNROLL
      for (int j = 0; j < eights; ++j) {
        const unsigned col = pair_of(right, 8 * j + g, n, b.across, b.down);
        WEFT_UNROLL
        for (int i = 0; i < strips; ++i)
          multiply_fragments<Half>(block, sums + (i * eights + j) * 4, rows[2 * i], rows[2 * i + 1], col);
      }
    }
    store(out, [&](const auto& put) {
      WEFT_UNROLL
      for (int e = 0; e < strips * eights * 4; ++e) {
        const int row = e / 4 / eights * 16 + e % 4 / 2 * 8;
        if (row < Side) put(row + g, e / 4 % eights * 8 + t + e % 2, sums[e]);
      }
    });
  }

  /// `for_each(put)` must call `put(row, col, sum)` for each sum.
  template <class ForEach>
  WEFT_DEVICE WEFT_INLINE void store(C* out, const ForEach& for_each) const {
    const auto store_all = [&](bool onto) {
      for_each([&](int row, int col, float total) {
        if (row < m && col < n) store_sum(math{}, total, onto, out[row * n + col]);
      });
    };
    adds ? store_all(true) : store_all(false);
  }
};

}  // namespace weft::detail

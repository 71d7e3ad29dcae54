// Packs any operand into planes of pieces that run along k, and readies the output.
#pragma once

#include "weft/custom/load/staging.hpp"
#include "weft/custom/tensor/schedule.hpp"

namespace weft::detail::tensor {

/// The bytes that `k` elements take in one plane.
template <class Cutter>
constexpr index packed_bytes(index k) {
  return ceil_div(k * 4, Cutter::per_word);
}

inline constexpr int pack_threads = on_gpu ? 256 : 32;

/// Reads a tile along memory, whichever way that is, and writes it along k through shared memory.
template <class X, class Cutter>
struct packing {
  using held = typename Cutter::held;
  static constexpr int threads = pack_threads;
  static constexpr int lines = 32;
  static constexpr int depth = Cutter::per_word == 32 ? 256 : 128;
  static constexpr int words = depth / Cutter::per_word;

  struct shared {
    tile<held, lines, depth, depth / 32 + 1> values;
    tile<summary, 1, threads / warp_size> seen;
  };

  X x;  ///< x(line, k).
  index first_line;
  index line_count;
  index k;
  bool along_k;
  Cutter cutter;
  std::uint32_t* to;
  index pitch;  ///< In words.
  summary* seen;

  WEFT_HOST_DEVICE unsigned tiles_down() const { return static_cast<unsigned>(ceil_div(line_count, lines)); }
  WEFT_HOST_DEVICE unsigned tiles_across() const { return static_cast<unsigned>(ceil_div(k, depth)); }
  WEFT_HOST_DEVICE unsigned tiles() const { return tiles_down() * tiles_across(); }

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s, unsigned number) const {
    // Blocks that run together are neighbours in the source.
    const unsigned inner = along_k ? tiles_across() : tiles_down();
    const index line0 = index{along_k ? number / inner : number % inner} * lines;
    const index k0 = index{along_k ? number % inner : number / inner} * depth;
    if (line0 + lines > line_count || k0 + depth > k) {
      load_edge(block.thread(), s, line0, k0);
    } else if (along_k) {
      load<true>(block.thread(), s, line0, k0);
    } else {
      load<false>(block.thread(), s, line0, k0);
    }
    block.sync();

    summary mine;
    WEFT_UNROLL
    for (int e = 0; e < lines * words / threads; ++e) {
      const int line = (e * threads + block.thread()) / words;
      const int word = (e * threads + block.thread()) % words;
      const index column = k0 / Cutter::per_word + word;
      if (line0 + line >= line_count || column >= pitch) continue;
      held values[Cutter::per_word];
      WEFT_UNROLL
      for (int n = 0; n < Cutter::per_word; ++n) {
        values[n] = (&slot(s, line, word * Cutter::per_word))[n];
        if constexpr (Cutter::summarises) mine.merge(cutter.summarise(values[n]));
      }
      WEFT_UNROLL
      for (int plane = 0; plane < Cutter::planes; ++plane) {
        to[(plane * line_count + line0 + line) * pitch + column] = cutter.word(values, plane);
      }
    }
    if constexpr (Cutter::summarises) report(block, s, mine);
  }

  /// A gap after every 32 of k keeps both directions of loading, and the reading of whole words, off shared banks.
  WEFT_DEVICE WEFT_INLINE static held& slot(shared& s, int line, int at) {
    return s.values.data()[line * s.values.pitch + at + at / 32];
  }

  template <bool AlongK>
  WEFT_DEVICE WEFT_INLINE void load(int thread, shared& s, index line0, index k0) const {
    constexpr int warps = threads / warp_size;
    constexpr int runs = AlongK ? depth / warp_size : 1;
    constexpr int count = lines * depth / threads;
    const int line = AlongK ? thread / warp_size : thread % warp_size;
    const int at = AlongK ? thread % warp_size : thread / warp_size;
    const auto line_step = [](int e) { return AlongK ? e / runs * warps : 0; };
    const auto k_step = [](int e) { return AlongK ? e % runs * warp_size : e * warps; };
    slots<typename X::value_type, count> values;
    WEFT_UNROLL
    for (int e = 0; e < count; ++e) values[e] = x(first_line + line0 + line + line_step(e), k0 + at + k_step(e));
    WEFT_UNROLL
    for (int e = 0; e < count; ++e) {
      (&slot(s, line, at))[line_step(e) * s.values.pitch + k_step(e) + k_step(e) / 32] = cutter.hold(values[e]);
    }
  }

  /// Past an edge every cutter holds 0, which adds nothing to any product of pieces.
  WEFT_DEVICE void load_edge(int thread, shared& s, index line0, index k0) const {
    for (int e = thread; e < lines * depth; e += threads) {
      const int line = along_k ? e / depth : e % lines;
      const int at = along_k ? e % depth : e / lines;
      const bool inside = line0 + line < line_count && k0 + at < k;
      slot(s, line, at) = inside ? cutter.hold(x(first_line + line0 + line, k0 + at)) : held{};
    }
  }

  template <class Block>
  WEFT_DEVICE void report(Block& block, shared& s, summary mine) const {
    WEFT_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) mine.merge(block.shuffle_down(mine, distance));
    if (block.lane() == 0) s.seen.data()[block.warp()] = mine;
    block.sync();
    if (block.thread() != 0) return;
    for (int warp = 1; warp < threads / warp_size; ++warp) mine.merge(s.seen.data()[warp]);
    block.atomic_max(&seen->first, mine.first);
    block.atomic_max(&seen->second, mine.second);
  }
};

/// Zeros the tiles of the output that several tasks will add to, a strip of rows at a time.
template <class Out>
struct clearing {
  static constexpr unsigned strips = 16;
  static constexpr int rows = cluster_tile / strips;

  strided<Out> c;
  index m;
  index n;
  schedule tasks;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, unsigned number) const {
    const task tile = tasks.at(tasks.first_shared() + number / strips);
    const index first = tile.row + number % strips * rows;
    for (index col = tile.col + block.thread(); col < min_of(n, tile.col + cluster_tile); col += pack_threads) {
      for (index row = first; row < min_of(m, first + rows); ++row) c(row, col) = convert<Out>(0);
    }
  }
};

/// All that comes before the main loop, in one launch, because a middling product is over in the time of a few.
template <class PackA, class PackB, class Clear>
struct preparation {
  static constexpr int resident_blocks = 4;

  union shared {
    typename PackA::shared a;
    typename PackB::shared b;
  };

  PackA a;
  PackB b;
  Clear clear;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const auto number = static_cast<unsigned>(block.number());
    if (number < a.tiles()) {
      a(block, s.a, number);
    } else if (number < a.tiles() + b.tiles()) {
      b(block, s.b, number - a.tiles());
    } else {
      clear(block, number - a.tiles() - b.tiles());
    }
  }
};

}  // namespace weft::detail::tensor

// Packs any operand into planes of pieces that run along k, and readies the output.
#pragma once

#include "weft/custom/load/staging.hpp"
#include "weft/custom/tensor/methods.hpp"

namespace weft::detail::tensor {

/// The bytes that `k` elements take in one plane.
template <class Cutter>
constexpr index packed_bytes(index k) {
  const index bytes = ceil_div(k * 4 * Cutter::words_in_room, Cutter::per_word);
  // Pieces that lie side by side reach to the end of their slice, however few values are left.
  return Cutter::words_in_room > 1 ? ceil_div(bytes, slice_bytes) * slice_bytes : bytes;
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
    tile<integer_summary, 1, threads / warp_size> seen;
    slots<cut_place, 1> place;
    slots<float, lines> factors;
  };

  X x;  ///< x(line, k).
  index first_line;
  index line_count;
  index first_k;
  index k;  ///< From `first_k`.
  bool along_k;
  Cutter cutter;
  std::uint32_t* to;
  index pitch;  ///< In words.
  findings* found;
  int side;              ///< 0 for a, and 1 for b.
  const float* factors;  ///< From a survey of floats, for every line of `x`.

  WEFT_HOST_DEVICE unsigned tiles_down() const { return static_cast<unsigned>(ceil_div(line_count, lines)); }
  WEFT_HOST_DEVICE unsigned tiles_across() const { return static_cast<unsigned>(ceil_div(k, depth)); }
  WEFT_HOST_DEVICE unsigned tiles() const { return tiles_down() * tiles_across(); }

  template <class Block, class Rule>
  WEFT_DEVICE void operator()(Block& block, shared& s, unsigned number, const Rule& rule) const {
    // Blocks that run together are neighbours in the source.
    const unsigned inner = along_k ? tiles_across() : tiles_down();
    const index line0 = index{along_k ? number / inner : number % inner} * lines;
    const index k0 = index{along_k ? number % inner : number / inner} * depth;
    // These loads are under way beside the tile's.
    [[maybe_unused]] const findings seen = surveyed<Cutter> && block.thread() == threads - 1 ? summaries() : findings{};
    const bool has_factor =
        surveyed<Cutter> && factors != nullptr && block.thread() < lines && line0 + block.thread() < line_count;
    [[maybe_unused]] const float factor = has_factor ? factors[first_line + line0 + block.thread()] : 1;
    if (line0 + lines > line_count || k0 + depth > k) {
      load_edge(block.thread(), s, line0, k0);
    } else if (along_k) {
      load<true>(block.thread(), s, line0, k0);
    } else {
      load<false>(block.thread(), s, line0, k0);
    }
    if constexpr (surveyed<Cutter>) {
      if (block.thread() == threads - 1) s.place[0] = choose(rule, seen, number);
      if (block.thread() < lines) s.factors[block.thread()] = factor;
    }
    block.sync();

    integer_summary mine;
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
      const auto put = [&](int plane, index at, std::uint32_t bits) {
        if (Cutter::words_in_room == 1 || at < pitch) to[(plane * line_count + line0 + line) * pitch + at] = bits;
      };
      if constexpr (surveyed<Cutter>) {
        cut_place place = s.place[0];
        place.column = column;
        place.factor = s.factors[line];
        cutter.cut(values, place, rule, put);
      } else {
        WEFT_UNROLL
        for (int plane = 0; plane < Cutter::planes; ++plane) put(plane, column, cutter.word(values, plane));
      }
    }
    if constexpr (Cutter::summarises) report(block, s, mine);
  }

  WEFT_DEVICE WEFT_INLINE findings summaries() const {
    return {{found->integers[0], found->integers[1]},
            {found->floats[0], found->floats[1]},
            {found->lines[0], found->lines[1]},
            {}};
  }

  /// Every block makes the same choice, and one leaves it for the kernels that follow.
  template <class Rule>
  WEFT_DEVICE cut_place choose(const Rule& rule, const findings& seen, unsigned number) const {
    const cutting how = rule.choose(seen);
    if (side == 0 && number == 0) found->chosen = how;
    return {how, side == 0 ? how.shifts[0] : how.shifts[1],
            digits::of(side == 0 ? seen.integers[0] : seen.integers[1]).count, 0, 1};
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
    for (int e = 0; e < count; ++e)
      values[e] = x(first_line + line0 + line + line_step(e), first_k + k0 + at + k_step(e));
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
      slot(s, line, at) = inside ? cutter.hold(x(first_line + line0 + line, first_k + k0 + at)) : held{};
    }
  }

  template <class Block>
  WEFT_DEVICE void report(Block& block, shared& s, integer_summary mine) const {
    WEFT_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) mine.merge(block.shuffle_down(mine, distance));
    if (block.lane() == 0) s.seen.data()[block.warp()] = mine;
    block.sync();
    if (block.thread() != 0) return;
    for (int warp = 1; warp < threads / warp_size; ++warp) mine.merge(s.seen.data()[warp]);
    block.atomic_max(&found->integers[side].bits, mine.bits);
    block.atomic_max(&found->integers[side].negative, mine.negative);
  }
};

/// All that comes before the main loop, in one launch, because a middling product is over in the time of a few.
template <class PackA, class PackB, class Clear, class Rule>
struct preparation {
  static constexpr int resident_blocks = 4;

  union shared {
    typename PackA::shared a;
    typename PackB::shared b;
  };

  PackA a;
  PackB b;
  Clear clear;
  Rule rule;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    // Each goes backward. The cache still holds where a survey ended, and will hold where the main loop begins.
    const auto number = static_cast<unsigned>(block.number());
    if (number < a.tiles()) {
      a(block, s.a, a.tiles() - 1 - number, rule);
    } else if (number < a.tiles() + b.tiles()) {
      b(block, s.b, a.tiles() + b.tiles() - 1 - number, rule);
    } else {
      clear(block, number - a.tiles() - b.tiles());
    }
  }
};

}  // namespace weft::detail::tensor

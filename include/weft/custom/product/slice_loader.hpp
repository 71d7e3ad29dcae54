// Brings one operand of the tiled product into shared memory, a slice of k at a time.
#pragma once

#include "weft/block/tile.hpp"
#include "weft/detail/device/access/strided.hpp"
#include "weft/detail/device/opaque.hpp"

namespace weft::detail {

/// An operand as lines (the rows of a, or the columns of b) that run along k.
template <class X>
struct tile_operand {
  X x;  ///< x(line, k).
  index lines;
  bool along_k;  ///< Whether neighbours in k are closer in memory than neighbouring lines.
};

/// `Depth` of k for `Lines` lines, stored k-major. The padding lets a warp store four lines of eight k at once.
template <class Held, int Lines, int Depth>
using slice_tile = tile<Held, Depth, Lines, per_16_bytes<Held>>;

/// Loads run in two halves, so that the block can multiply while memory answers: `fetch` starts them and `commit`
/// ends them. Positions past an edge repeat the edge, so a functor only ever sees real elements; their results are
/// never used. With `Direct`, elements go to shared memory by asynchronous copy and take no registers. Line i is held
/// at i ^ `Swap`.
template <class X, class Held, int Lines, int Depth, int Threads, bool Direct, int Swap = 0>
class slice_loader {
 public:
  using tile_type = slice_tile<Held, Lines, Depth>;

  WEFT_DEVICE WEFT_INLINE slice_loader(const tile_operand<X>& source, int thread, index first_line, index first_k)
      : source_(source), first_line_(first_line) {
    line_ = source.along_k ? thread / layout<true>::k_lanes : thread % layout<false>::line_lanes;
    k_ = source.along_k ? thread % layout<true>::k_lanes : thread / layout<false>::line_lanes;
    if constexpr (is_strided<X>) {
      dense_ = (source.along_k ? source.x.col_stride : source.x.row_stride) == 1 && first_line + Lines <= source.lines;
      if (dense_)
        next_ = source.x.data + (first_line + line_) * source.x.row_stride + (first_k + k_) * source.x.col_stride;
    }
  }

  /// Starts on the slice at `k0`, of which `depth` is real. Slices must be fetched in order.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void fetch(const Block& block, tile_type& to, index k0, int depth) {
    if (source_.along_k) {
      fetch_as<true>(block, to, k0, depth);
    } else {
      fetch_as<false>(block, to, k0, depth);
    }
  }

  /// Stores `hold(element)` for each element that was fetched. Direct copies need the block's wait_for_copies().
  template <class Hold>
  WEFT_DEVICE WEFT_INLINE void commit(tile_type& to, const Hold& hold) {
    if constexpr (!Direct) {
      WEFT_UNROLL
      for (int e = 0; e < count; ++e) held_[e] = hold(staged_[e]);
      if (source_.along_k) {
        commit_as<true>(to);
      } else {
        commit_as<false>(to);
      }
    }
  }

 private:
  using element = typename X::value_type;
  static constexpr int count = Lines * Depth / Threads;
  static_assert(count > 0 && count * Threads == Lines * Depth, "the threads must share a slice evenly");

  /// Which elements a thread takes. Neighbouring threads take neighbours in memory.
  template <bool AlongK>
  struct layout {
    static constexpr int k_lanes =
        AlongK ? max_of(min_of(Depth, 8), Threads / Lines) : Threads / max_of(min_of(Lines, 32), Threads / Depth);
    static constexpr int line_lanes = Threads / k_lanes;
    static constexpr int k_steps = Depth / k_lanes;
    static constexpr int line_steps = Lines / line_lanes;

    WEFT_HOST_DEVICE static constexpr int line(int e) { return (AlongK ? e / k_steps : e % line_steps) * line_lanes; }
    WEFT_HOST_DEVICE static constexpr int k(int e) { return (AlongK ? e % k_steps : e / line_steps) * k_lanes; }
  };

  template <bool AlongK>
  WEFT_DEVICE WEFT_INLINE Held* slot(tile_type& to, int e) const {
    return to.data() + (k_ * tile_type::pitch + (line_ ^ Swap)) +
           (layout<AlongK>::k(e) * tile_type::pitch + layout<AlongK>::line(e));
  }

  template <bool AlongK, class Block>
  WEFT_DEVICE WEFT_INLINE void take(const Block& block, tile_type& to, int e, const element& from) {
    if constexpr (Direct) {
      block.copy_async(slot<AlongK>(to, e), &from);
    } else {
      staged_[e] = from;
    }
  }

  template <bool AlongK, class Block>
  WEFT_DEVICE WEFT_INLINE void fetch_as(const Block& block, tile_type& to, index k0, int depth) {
    using at = layout<AlongK>;
    if constexpr (is_strided<X>) {
      if (dense_ && depth == Depth) {
        const index stride = AlongK ? source_.x.row_stride : source_.x.col_stride;
        WEFT_UNROLL
        for (int e = 0; e < count; ++e) {
          take<AlongK>(block, to, e,
                       AlongK ? next_[at::line(e) * stride + at::k(e)] : next_[at::k(e) * stride + at::line(e)]);
        }
        next_ += AlongK ? Depth : Depth * stride;
        return;
      }
    }
    const int last_line = static_cast<int>(min_of<index>(source_.lines - first_line_, Lines)) - 1;
    const int line = is_strided<X> ? recomputed(line_) : line_;
    WEFT_UNROLL
    for (int e = 0; e < count; ++e) {
      take<AlongK>(
          block, to, e,
          source_.x(first_line_ + min_of(line + at::line(e), last_line), k0 + min_of(k_ + at::k(e), depth - 1)));
    }
  }

  template <bool AlongK>
  WEFT_DEVICE WEFT_INLINE void commit_as(tile_type& to) {
    WEFT_UNROLL
    for (int e = 0; e < count; ++e) *slot<AlongK>(to, e) = held_[e];
  }

  const tile_operand<X>& source_;
  index first_line_;
  int line_;
  int k_;
  bool dense_ = false;  ///< Unit stride and no edge, so the loads need no index arithmetic.
  const element* next_ = nullptr;
  slots<element, count> staged_;
  slots<Held, count> held_;
};

}  // namespace weft::detail

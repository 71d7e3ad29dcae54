// Which elements of a tile each thread of a block moves.
#pragma once

#include "weft/custom/load/patch.hpp"
#include "weft/custom/load/window.hpp"

namespace weft::detail {

/// Calls `move(place(n), element)` for the first element of each of this thread's packs of N, which is number n of the
/// tile. So that most places cost one addition, `place(a + b)` must equal `place(a) + place(b)` whenever `a` spans a
/// multiple of 1 KiB and shares no bit with `b`.
template <int N, int StagedBytes, class Block, class T, class Place, class Move>
WEFT_DEVICE WEFT_INLINE void for_each_pack(Block& block, const strided<T>& corner, const window& tile,
                                           const Place& place, const Move& move) {
  constexpr int round = Block::threads * N;
  constexpr int batch = max_of(4, static_cast<int>(std::bit_ceil(1024U / (round * StagedBytes))));
  // A thread goes along one row after another, or if that is the shorter way down the columns: either way one step
  // repeats.
  const bool along = tile.rows == 1 || tile.rows * round < tile.width();
  const int turn = max_of(round, tile.width());
  const int step = kept(along ? round : turn);
  const index jump = along ? round * (N > 1 ? 1 : corner.col_stride) : tile.row_of(turn) * corner.row_stride;
  WEFT_ROLLED
  for (int first = block.thread() * N; (along || first < step) && tile.holds(first); first += along ? turn : round) {
    const int end = kept(along ? first - tile.col_of(first) + tile.cols : tile.end());
    cursor<T> packs{&tile.at<N>(corner, first), kept(jump * index{sizeof(T)})};
    slots<int, batch> places;
    WEFT_UNROLL
    for (int k = 0; k < batch; ++k) places[k] = kept(place(first + k * step));
    int done = 0;
    WEFT_ROLLED
    for (; first + done + (batch - 1) * step < end; done += batch * step) {
      const int further = place(done);
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) move(places[k] + further, *packs.take());
    }
    WEFT_ROLLED
    for (int n = first + done; n < end; n += step) move(place(n), *packs.take());
  }
}

/// Calls `f(part, row, col)` for each of this thread's patches in columns `begin` to `end` of a tile, which the threads
/// share as if they were 2^`width_bits`. The patch starts at (`row`, `col`) of the tile, and its last column may pass
/// `end`.
template <int N, int Packs, class Block, class F>
WEFT_DEVICE WEFT_INLINE void for_each_patch(Block& block, const window& tile, int begin, int end, int width_bits,
                                            const F& f) {
  constexpr int round = Block::threads * N;
  constexpr int round_bits = bits_for(round);
  const bool along = round * Packs <= 1 << width_bits;
  const int down_bits = max_of(0, round_bits - width_bits);
  const int own = block.thread() * N;
  const int row_step = kept(along ? 0 : 1 << down_bits);
  const int col_step = kept(along ? round : 0);
  WEFT_ROLLED
  for (int col = begin + (own & ((1 << width_bits) - 1)); col < end; col += along ? round * Packs : round) {
    WEFT_ROLLED
    for (int row = own >> width_bits; row < tile.rows; row += along ? 1 : Packs << down_bits) {
      const int count = (along ? (end - 1 - col) >> round_bits : (tile.rows - 1 - row) >> down_bits) + 1;
      f(patch<N, Packs>{tile.row0 + row, tile.col0 + col, row_step, col_step, kept(count)}, row, col);
    }
  }
}

}  // namespace weft::detail

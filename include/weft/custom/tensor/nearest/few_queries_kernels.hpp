// Ranks many points against a few queries, in one read of the points.
#pragma once

#include "weft/custom/tensor/nearest/query_kernel.hpp"
#include "weft/custom/tensor/nearest/select_kernel.hpp"
#include "weft/custom/tensor/nearest/sums.hpp"
#include "weft/detail/device/packed.hpp"

namespace weft::detail::tensor {

/// How many queries share a read of the points.
inline constexpr int queries_at_once = 8;

/// Writes the rank of each point against each query. A warp copies a slice of 32 rows to shared memory as they lie, and
/// each lane then sums one row in order. While some blocks sum, the others' copies keep the memory busy.
/// `Short` is for rows that fit half a slice, of which more blocks fit a multiprocessor.
template <class Sum, bool Short = false>
struct point_ranking {
  static constexpr bool of_bytes = std::same_as<Sum, int>;
  static constexpr int threads = chunked_ranks::chunk;
  static constexpr int slice_bytes = Short ? 128 : 256;  ///< The first would cost long rows a tenth of their speed.
  static constexpr int resident_blocks = Short ? 8 : 5;
  static constexpr int longest_slice = of_bytes ? slice_bytes : slice_bytes / 2;  ///< In dimensions.
  static constexpr int step_length = of_bytes ? 4 * run_length : 2 * run_length;

  using slice = tile<std::byte, warp_size, slice_bytes, 16>;
  static constexpr int query_pitch = of_bytes ? longest_slice / 4 : longest_slice;
  using query_slices = tile<std::uint32_t, 1, queries_at_once * query_pitch>;
  /// The most words of a lone query, which each block prepares whole to save a launch. Floats lack the registers.
  static constexpr int lone_words = of_bytes ? query_slices::cols : 0;
  struct shared {
    slice of_warp[threads / warp_size];
    query_slices queries;
    query_size sizes[queries_at_once];  ///< A load of these at the end would wait behind all the other blocks' copies.
    unsigned inverted_least[queries_at_once];
  };
  using sums = slots<Sum, queries_at_once>;
  using squares_type = std::conditional_t<of_bytes, int, double>;

  point_set points;
  int copied_bytes;         ///< The widest copy that the rows' starts and ends allow: 16 or 4 bytes, or else 0.
  query_preparing queries;  ///< The words of a lone one are null.
  int query_count;
  measure by;
  neighbour_order order;
  chunked_ranks out;

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void operator()(Block& block, shared& s) const {
    const int most = min_of(slice_bytes / points.size, +longest_slice);
    const auto point = static_cast<int>(block.col());
    if (block.thread() < query_count) {
      if (!is_lone()) block.copy_async(s.sizes + block.thread(), queries.to.sizes + block.thread());
      s.inverted_least[block.thread()] = 0;
    }
    sums total;
    WEFT_UNROLL
    for (int q = 0; q < queries_at_once; ++q) total[q] = 0;
    squares_type squares = 0;
    sum_bank<Sum, queries_at_once> bank;
    WEFT_ROLLED
    for (int first = 0; first < points.dimensions; first += most) {
      const int length = min_of(points.dimensions - first, most);
      if (first > 0) block.sync();
      stage(block, s.of_warp[block.warp()], point - block.lane(), first * points.size, length * points.size);
      const int first_word = of_bytes ? first / 4 : first;
      if (!is_lone()) {
        stage_queries(block, s.queries, first_word);
      } else if (first == 0 && block.warp() == 0) {
        queries.prepare(block, queries.from.data, &s.queries(0, 0), s.sizes[0]);
      }
      block.wait_for_copies();
      block.sync();
      add_slice(block, &s.of_warp[block.warp()](block.lane(), 0), &s.queries(0, is_lone() ? first_word : 0), length,
                total, squares);
      if constexpr (Short) break;
      bank.pass(total, first + most, points.dimensions);
    }
    bank.finish(total, points.dimensions);
    if (point < out.count) write_ranks(block, s, point, total, squares);
    block.sync();
    if (block.thread() < query_count)
      out.least[block.thread() * out.chunks() + block.number()] = ~s.inverted_least[block.thread()];
  }

 private:
  WEFT_DEVICE bool is_lone() const { return of_bytes && queries.to.words == nullptr; }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void add_slice(Block& block, const std::byte* mine, const std::uint32_t* from, int length,
                                         sums& total, squares_type& squares) const {
    if constexpr (!of_bytes) {
      with_arithmetic<float>(by, [&](auto math) { add_floats(block, math, mine, from, length, total, squares); });
    } else if (points.type == coordinate::int8) {
      add_bytes<std::int8_t>(block, mine, from, length, total, squares);
    } else {
      add_bytes<std::uint8_t>(block, mine, from, length, total, squares);
    }
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void write_ranks(Block& block, shared& s, int point, const sums& total,
                                           squares_type squares) const {
    const row_weight mine = by == measure::cosine ? row_weight::of(squares) : row_weight{1, 1};
    const auto write = [&](int q, auto sum) {
      const std::uint32_t rank = rank_of_sum(by, order, sum, s.sizes[q].weight, mine.weight);
      out.ranks[q * out.count + point] = rank;
      block.atomic_max(s.inverted_least + q, ~rank);
    };
    if (!of_bytes && mine.scale != 1 && squares > 0) {
      WEFT_ROLLED
      for (int q = 0; q < query_count; ++q) write(q, scaled_dot(block, q, point, mine.scale));
      return;
    }
    WEFT_UNROLL
    for (int q = 0; q < queries_at_once; ++q) {
      if (q == query_count) break;
      Sum sum = total[q];
      if constexpr (of_bytes) {
        if (by == measure::squared_l2) sum = squares + s.sizes[q].squares - 2 * sum;
      }
      write(q, sum);
    }
  }

  /// Reads a row again, for a cosine that turns out to need it scaled.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE float scaled_dot(Block& block, int query, int point, float scale) const {
    slots<float, 1> sum;
    sum[0] = 0;
    sum_bank<float, 1> bank;
    WEFT_ROLLED
    for (int first = 0; first < points.dimensions; first += run_length) {
      float y[run_length];
      points.fetch(block, points.row(point), first).decode(points.type, y);
      const std::uint32_t* const x = queries.to.words + query * queries.to.pitch + first;
      WEFT_UNROLL
      for (int t = 0; t < run_length; ++t) sum[0] = fmaf(same_bits<float>(x[t]), y[t] * scale, sum[0]);
      bank.pass(sum, first + run_length, points.dimensions);
    }
    bank.finish(sum, points.dimensions);
    return sum[0];
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void stage_queries(Block& block, query_slices& to, int first_word) const {
    constexpr int in_row = query_pitch / 4;
    const prepared_queries& from = queries.to;
    WEFT_ROLLED
    for (int n = block.thread(); n < query_count * in_row; n += threads) {
      const int word = n % in_row * 4;
      if (first_word + word < from.pitch)
        block.copy_async_wide(&to(0, 4 * n), from.words + n / in_row * from.pitch + first_word + word);
    }
  }

  /// Starts to fill `bytes` of each row of the slice, and zeros up to a whole step. Rows past the last are left unset.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void stage(Block& block, slice& s, int first_row, int first, int bytes) const {
    const point_set& from = points;
    const int rows = min_of(out.count - first_row, warp_size);
    if (copied_bytes == 16) {
      constexpr int in_row = slice_bytes / 16;
      constexpr int step = warp_size / in_row;
      const int col = block.lane() % in_row * 16;
      const std::byte* at = from.row(first_row + block.lane() / in_row) + first + col;
      WEFT_ROLLED
      for (int row = block.lane() / in_row; row < rows && col < bytes; row += 4 * step) {
        WEFT_UNROLL
        for (int n = row; n < row + 4 * step; n += step, at += step * from.row_stride) {
          if (n < rows) block.template stream_async<16>(&s(n, col), at);
        }
      }
    } else if (copied_bytes == 4) {
      WEFT_ROLLED
      for (int col = block.lane() * 4; col < bytes; col += warp_size * 4) {
        WEFT_ROLLED
        for (int row = 0; row < rows; ++row)
          block.template stream_async<4>(&s(row, col), from.row(first_row + row) + first + col);
      }
    } else if (from.size == 4) {
      copy_each<std::uint32_t>(block, s, first_row, rows, first, bytes);
    } else if (from.size == 2) {
      copy_each<std::uint16_t>(block, s, first_row, rows, first, bytes);
    } else {
      copy_each<std::uint8_t>(block, s, first_row, rows, first, bytes);
    }
    WEFT_ROLLED
    for (int col = bytes; (col & (step_length * from.size - 1)) != 0; col += max_of(1, copied_bytes)) {
      const std::uint32_t zeros[4] = {};
      auto* const to = reinterpret_cast<std::uint32_t*>(&s(block.lane(), col));
      if (copied_bytes == 16) block.store_wide(to, zeros);
      if (copied_bytes == 4) copy_aligned<1>(to, zeros);
      if (copied_bytes == 0) s(block.lane(), col) = std::byte{0};
    }
  }

  /// Neighbouring lanes take the coordinates that are nearer in memory.
  template <class Word, class Block>
  WEFT_DEVICE WEFT_INLINE void copy_each(Block& block, slice& s, int first_row, int rows, int first, int bytes) const {
    constexpr int size = sizeof(Word);
    constexpr int together = 8;
    const bool along = points.col_stride == size;
    const int lanes = along ? bytes / size : rows;
    const int steps = along ? rows : bytes / size;
    const index from_step = along ? points.row_stride : points.col_stride;
    const int to_step = along ? slice::pitch : size;
    WEFT_ROLLED
    for (int lane = block.lane(); lane < lanes; lane += warp_size) {
      const int row = along ? 0 : lane;
      const int col = along ? lane : 0;
      const std::byte* const from = points.row(first_row + row) + (first / size + col) * points.col_stride;
      std::byte* const to = &s(row, col * size);
      WEFT_ROLLED
      for (int step = 0; step < steps; step += together) {
        Word words[together];
        WEFT_UNROLL
        for (int n = 0; n < together; ++n) {
          if (step + n < steps)
            copy_aligned<1>(words + n, reinterpret_cast<const Word*>(from + (step + n) * from_step));
        }
        WEFT_UNROLL
        for (int n = 0; n < together; ++n) {
          if (step + n < steps) copy_aligned<1>(reinterpret_cast<Word*>(to + (step + n) * to_step), words + n);
        }
      }
    }
  }

  template <class Block, class Math>
  WEFT_DEVICE WEFT_INLINE void add_floats(Block& block, Math math, const std::byte* row, const std::uint32_t* from,
                                          int length, sums& total, double& squares) const {
    constexpr int together = step_length / run_length;
    WEFT_ROLLED
    for (int at = 0; at < length; at += step_length) {
      raw_run runs[together];
      float y[together][run_length];
      WEFT_UNROLL
      for (int n = 0; n < together; ++n) runs[n].load(block, row + (at + n * run_length) * points.size, points.size);
      WEFT_UNROLL
      for (int n = 0; n < together; ++n) runs[n].decode(points.type, y[n]);
      if (!Math::takes_differences && by == measure::cosine) {
        WEFT_UNROLL
        for (const auto& run : y) {
          WEFT_UNROLL
          for (const float value : run) squares += square_in_double{}(value);
        }
      }
      WEFT_UNROLL
      for (int q = 0; q < queries_at_once; ++q) {
        if (q == query_count) break;
        WEFT_UNROLL
        for (int n = 0; n < together; ++n) {
          raw_run x;
          x.load(block, reinterpret_cast<const std::byte*>(from + q * query_pitch + at + n * run_length), 4);
          WEFT_UNROLL
          for (int t = 0; t < run_length; ++t) total[q] = math.step(total[q], same_bits<float>(x.words[t]), y[n][t]);
        }
      }
    }
  }

  /// Sums dot products whatever the measure, since integers lose nothing when they cancel.
  template <class T, class Block>
  WEFT_DEVICE WEFT_INLINE void add_bytes(Block& block, const std::byte* row, const std::uint32_t* from, int length,
                                         sums& total, int& squares) const {
    WEFT_ROLLED
    for (int at = 0; at < length; at += step_length) {
      raw_run y;
      y.load(block, row + at, 4);
      WEFT_UNROLL
      for (const std::uint32_t word : y.words) squares = add_dot<T>(squares, word, word);
      WEFT_UNROLL
      for (int q = 0; q < queries_at_once; ++q) {
        if (q == query_count) break;
        raw_run x;
        x.load(block, reinterpret_cast<const std::byte*>(from + q * query_pitch + at / 4), 4);
        WEFT_UNROLL
        for (int t = 0; t < run_length; ++t) total[q] = add_dot<T>(total[q], x.words[t], y.words[t]);
      }
    }
  }
};

}  // namespace weft::detail::tensor

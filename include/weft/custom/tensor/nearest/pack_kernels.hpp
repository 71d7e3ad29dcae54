// Centres and scales queries and points, and rounds them to half for the shortlist.
#pragma once

#include "weft/custom/tensor/nearest/bound.hpp"
#include "weft/custom/tensor/nearest/shortlist.hpp"
#include "weft/custom/tensor/pack_kernel.hpp"

namespace weft::detail::tensor {

/// Whether every row can be read 16 bytes at a time.
inline bool has_wide_rows(strided<const float> x) {
  return x.col_stride == 1 && x.row_stride % 4 == 0 && reinterpret_cast<std::uintptr_t>(x.data) % 16 == 0;
}

/// The centre is the median of a sample of the points in each dimension, which outliers do not move. Any finite centre
/// gives the right answer, and a good one gives a short list.
struct centring {
  static constexpr int threads = warp_size;
  static constexpr int samples = 31;

  strided<const float> points;
  index count;
  int dimensions;
  float* centre;
  unsigned* largest_norm;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    if (block.col() == 0) *largest_norm = 0;
    if (block.col() >= dimensions) return;
    float sample[samples];
    WEFT_UNROLL
    for (int i = 0; i < samples; ++i) {
      const float value = points((2 * i + 1) * count / (2 * samples), block.col());
      sample[i] = fabsf(value) <= largest<float> ? value : 0;
    }
    float median = smallest<float>;
    WEFT_UNROLL
    for (const float candidate : sample) {
      int below = 0;
      WEFT_UNROLL
      for (const float other : sample) below += other < candidate ? 1 : 0;
      if (below <= samples / 2) median = max_of(median, candidate);
    }
    centre[block.col()] = median;
  }
};

/// Rows less the centre. Eight lanes share a row, and each takes eight dimensions of every slice.
struct centred_rows {
  static constexpr int lanes = on_gpu ? 8 : 2;  // A shuffle is slow on the `cpu` back end.
  static constexpr int run = 8;
  static constexpr int in_block = pack_threads / lanes;

  strided<const float> rows;
  int count;
  int dimensions;
  bool wide;
  const float* centre;
  std::uint32_t* packed;
  int pitch;  ///< In words.

  template <class Block>
  WEFT_DEVICE static int line_of(Block& block) {
    return static_cast<int>(block.number()) * in_block + block.thread() / lanes;
  }

  /// Past an edge the values are 0.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void read(Block& block, int row, int first, float (&values)[run]) const {
    if (wide && row < count && first + run <= dimensions) {
      float middle[run];
      WEFT_UNROLL
      for (int n = 0; n < run; n += 4) {
        block.load_wide(values + n, rows.data + row * rows.row_stride + first + n);
        block.load_wide(middle + n, centre + first + n);
      }
      WEFT_UNROLL
      for (int n = 0; n < run; ++n) values[n] -= middle[n];
    } else {
      WEFT_UNROLL
      for (int n = 0; n < run; ++n)
        values[n] = row < count && first + n < dimensions ? rows(row, first + n) - centre[first + n] : 0;
    }
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE float norm(Block& block, int row) const {
    float sum = 0;
    for (int first = block.thread() % lanes * run; first < dimensions; first += lanes * run) {
      float values[run];
      read(block, row, first, values);
      WEFT_UNROLL
      for (const float value : values) sum = fmaf(value, value, sum);
    }
    WEFT_UNROLL
    for (int distance = 1; distance < lanes; distance *= 2) sum += block.shuffle(sum, block.lane() ^ distance);
    return sum;
  }

  /// A row that is not tame is packed as zeros.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void pack(Block& block, int row, int line, bool tame, float scale) const {
    const float factor = 1 / scale;
    for (int first = block.thread() % lanes * run; first < 2 * pitch; first += lanes * run) {
      float values[run];
      read(block, tame ? row : count, first, values);
      std::uint32_t words[run / 2];
      WEFT_UNROLL
      for (int n = 0; n < run; n += 2)
        words[n / 2] = same_bits<std::uint32_t>(__floats2half2_rn(values[n] * factor, values[n + 1] * factor));
      block.store_wide(packed + index{line} * pitch + first / 2, words);
    }
  }
};

/// Each query has a scale of its own. One that is not tame shortlists every point.
struct query_packing {
  static constexpr int resident_blocks = 5;

  centred_rows queries;
  query_terms* terms;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const int row = centred_rows::line_of(block);
    const float norm = queries.norm(block, row);
    const bool tame = is_tame(norm);
    const float scale = scale_for(tame ? norm : 0);
    queries.pack(block, row, row, tame, scale);
    if (block.thread() % centred_rows::lanes != 0) return;
    terms[row] = {scale, tame ? 2 * error_share(norm, scale, queries.dimensions) : top<float>()};
  }
};

/// Leaves each line's norm in `norms`, and raises `*largest_norm` to the largest that is tame.
struct point_measuring {
  centred_rows points;
  int tiles;
  float* norms;
  unsigned* largest_norm;

  struct shared {
    tile<unsigned, 1, centred_rows::in_block> tame_norms;
  };

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const int line = centred_rows::line_of(block);
    const float norm = points.norm(block, point_in(line, tiles));
    if (block.thread() % centred_rows::lanes == 0) {
      norms[line] = norm;
      s.tame_norms(0, line % centred_rows::in_block) = is_tame(norm) ? same_bits<unsigned>(norm) : 0;
    }
    block.sync();
    if (block.thread() != 0) return;
    unsigned most = 0;
    for (int n = 0; n < centred_rows::in_block; ++n) most = max_of(most, s.tame_norms(0, n));
    block.atomic_max(largest_norm, most);
  }
};

/// The points share one scale. One that is not tame bounds nothing, and is on every shortlist.
struct point_packing {
  centred_rows points;
  int tiles;
  const float* norms;
  const unsigned* largest_norm;
  float* upper_terms;
  float* lower_terms;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const int line = centred_rows::line_of(block);
    const int row = point_in(line, tiles);
    const float norm = norms[line];
    const bool tame = is_tame(norm);
    const float scale = scale_for(same_bits<float>(*largest_norm));
    points.pack(block, row, line, tame, scale);
    if (block.thread() % centred_rows::lanes != 0) return;
    const bool present = row < points.count;
    const float error = error_share(norm, scale, points.dimensions);
    upper_terms[line] = present && tame ? norm + error : top<float>();
    lower_terms[line] = !present ? top<float>() : (tame ? norm - error : bottom<float>());
  }
};

}  // namespace weft::detail::tensor

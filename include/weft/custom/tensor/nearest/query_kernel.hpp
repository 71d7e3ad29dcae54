// Puts a few queries in the form that their kernel reads.
#pragma once

#include "weft/custom/tensor/nearest/sums.hpp"

namespace weft::detail::tensor {

struct alignas(8) query_size {
  float weight;
  int squares;  ///< Of bytes.
};

/// Queries as the kernel reads them: floats times their scale, or bytes. Each is padded with zeros to `pitch` words.
struct prepared_queries {
  std::uint32_t* words;
  int pitch;
  query_size* sizes;
};

/// A warp prepares each query.
struct query_preparing {
  point_set from;
  measure by;
  bool as_bytes;
  prepared_queries to;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    prepare(block, from.row(block.number()), to.words + block.number() * to.pitch, to.sizes[block.number()]);
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void prepare(Block& block, const std::byte* row, std::uint32_t* words,
                                       query_size& size) const {
    const int in_word = as_bytes ? 4 : 1;
    double squares = 0;
    WEFT_ROLLED
    for (int round = 0; round < 2; ++round) {
      const float scale = by == measure::cosine ? cosine_scale<float>(squares) : 1;
      WEFT_ROLLED
      for (int first = block.lane() * run_length; first < to.pitch * in_word; first += warp_size * run_length) {
        const raw_run run = from.fetch(block, row, first);
        float values[run_length];
        run.decode(from.type, values);
        std::uint32_t* const at = words + first / in_word;
        WEFT_UNROLL
        for (int n = 0; n < run_length; ++n) {
          if (round == 0) {
            squares += square_in_double{}(values[n]);
          } else if (n < run_length / in_word) {
            at[n] = as_bytes ? run.words[n] : same_bits<std::uint32_t>(values[n] * scale);
          }
        }
      }
      WEFT_UNROLL
      for (int distance = 1; distance < warp_size; distance *= 2) {
        if (round == 0) squares += block.shuffle(squares, block.lane() ^ distance);
      }
    }
    if (block.lane() == 0) size = {row_weight::of(squares).weight, as_bytes ? static_cast<int>(squares) : 0};
  }
};

}  // namespace weft::detail::tensor

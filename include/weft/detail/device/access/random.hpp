// The accessor of the random views.
#pragma once

#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/device/philox.hpp"

namespace weft::detail {

template <class Distribution>
struct random_access {
  using value_type = typename Distribution::value_type;
  static constexpr bool reads_patches = true;
  static constexpr int per_block = Distribution::per_block;

  Distribution draw;
  std::uint64_t seed;
  index cols;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const {
    return one(draw, seed, row * cols + col);
  }

  /// Makes each block of words once for each pack that it reaches into.
  template <class Block, class Patch, class Packs>
  WEFT_DEVICE WEFT_INLINE void read(Block& /*block*/, const Patch& part, Packs& packs) const {
    part.for_each([&](int p) {
      const index position = (part.row + p * part.row_step) * cols + part.col + p * part.col_step;
      if constexpr (Patch::pack % per_block != 0) {
        packs[p].set([&](int j) { return one(draw, seed, position + j); });
      } else {
        value_type values[Patch::pack + per_block];
        WEFT_UNROLL
        for (int first = 0; first < Patch::pack; first += per_block)
          draw(block_of(seed, position + first), values + first);
        if (const int skipped = static_cast<int>(position) & (per_block - 1); skipped != 0) {
          draw(block_of(seed, position + Patch::pack), values + Patch::pack);
          skip(values, skipped);
        }
        packs[p].set([&](int j) { return values[j]; });
      }
    });
  }

  region memory(extent shape) const { return {nullptr, 0, cols, 1, shape}; }

 private:
  WEFT_DEVICE WEFT_INLINE static philox_block block_of(std::uint64_t key, std::uint64_t position) {
    return philox_at(position / per_block, key);
  }

  /// Moves the values down by `count`. An index that varied would take them out of registers.
  template <int N>
  WEFT_DEVICE WEFT_INLINE static void skip(value_type (&values)[N], int count) {
    WEFT_ROLLED
    for (; count > 0; --count) {
      WEFT_UNROLL
      for (int n = 1; n < N; ++n) values[n - 1] = values[n];
    }
  }

  /// Out of line, or a kernel's rare paths would hold dozens of copies, and take seconds to compile.
  WEFT_DEVICE __attribute__((noinline)) static value_type one(Distribution how, std::uint64_t key, index position) {
    value_type values[per_block];
    how(block_of(key, position), values);
    skip(values, static_cast<int>(position) & (per_block - 1));
    return values[0];
  }
};

}  // namespace weft::detail

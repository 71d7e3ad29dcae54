// What becomes of a block's sums when its range of k is done.
#pragma once

#include "weft/custom/product/tile_layout.hpp"
#include "weft/detail/device/products/terms.hpp"

namespace weft::detail {

/// Calls `write(sum, adds, element)` for each sum of a thread's patch that its block owns. The element holds its old
/// value only if `adds`.
template <class Patch, class Block, class Sums, class Out, class Write>
WEFT_DEVICE WEFT_INLINE void write_patch(Block& block, const Patch& at, const Sums& total, const strided<Out>& c,
                                         const tile_place& tile, product_shape shape, bool adds, const Write& write) {
  Out* const corner = &c(tile.row, tile.col);
  const auto end_row = static_cast<int>(min_of<index>(shape.m - tile.row, Patch::tile_rows));
  const auto end_col = static_cast<int>(min_of<index>(shape.n - tile.col, Patch::tile_cols));
  const auto owns_row = [&](int row) { return row >= tile.skip_rows && row < end_row; };

  constexpr int run = min_of(Patch::col_run, per_16_bytes<Out>);
  if constexpr (run > 1) {
    const bool aligned = c.col_stride == 1 && c.row_stride % run == 0 &&
                         reinterpret_cast<std::uintptr_t>(corner) % (run * sizeof(Out)) == 0;
    if (aligned && tile.skip_cols == 0 && end_col == Patch::tile_cols) {
      WEFT_UNROLL
      for (int i = 0; i < Patch::rows; ++i) {
        const int row = at.first_row + Patch::row(i);
        if (!owns_row(row)) continue;
        WEFT_UNROLL
        for (int j = 0; j < Patch::cols; j += run) {
          Out* const to = corner + row * c.row_stride + at.first_col + Patch::col(j);
          slots<Out, run> values;
          if (adds) {
            block.template load_wide<Out, run>(values.values, to);
            WEFT_UNROLL
            for (int n = 0; n < run; ++n) write(total[i * Patch::cols + j + n], true, values[n]);
          } else {
            WEFT_UNROLL
            for (int n = 0; n < run; ++n) write(total[i * Patch::cols + j + n], false, values[n]);
          }
          block.template store_wide<Out, run>(to, values.values);
        }
      }
      return;
    }
  }
  WEFT_UNROLL
  for (int i = 0; i < Patch::rows; ++i) {
    const int row = at.first_row + Patch::row(i);
    if (!owns_row(row)) continue;
    WEFT_UNROLL
    for (int j = 0; j < Patch::cols; ++j) {
      const int col = at.first_col + Patch::col(j);
      if (col < tile.skip_cols || col >= end_col) continue;
      write(total[i * Patch::cols + j], adds, corner[row * c.row_stride + col * c.col_stride]);
    }
  }
}

/// Each block takes all of k, and stores finished sums in the output.
template <class C>
struct output_epilogue {
  static constexpr bool splits = false;

  strided<C> c;
  bool adds;
  const unsigned* only_if = nullptr;  ///< If given, the kernel does nothing unless an earlier one set this.

  WEFT_DEVICE bool wanted() const { return only_if == nullptr || *only_if != 0; }

  template <class Block, class Patch, class Sums, class Arithmetic>
  WEFT_DEVICE WEFT_INLINE void operator()(Block& block, const Patch& at, const Sums& total, const tile_place& tile,
                                          index /*section*/, product_shape shape, const Arithmetic& math) const {
    write_patch(block, at, total, c, tile, shape, adds,
                [&](const auto& s, bool onto, C& to) { store_sum(math, s, onto, to); });
  }
};

/// Each block takes a section of k. The sections' sums are stored as one m x n matrix after another.
template <class Sum>
struct split_epilogue {
  static constexpr bool splits = true;

  Sum* sums;
  index section_length;

  WEFT_DEVICE static bool wanted() { return true; }

  template <class Block, class Patch, class Sums, class Arithmetic>
  WEFT_DEVICE WEFT_INLINE void operator()(Block& block, const Patch& at, const Sums& total, const tile_place& tile,
                                          index section, product_shape shape, const Arithmetic& /*math*/) const {
    const strided<Sum> c{sums + section * shape.m * shape.n, shape.n, 1};
    write_patch(block, at, total, c, tile, shape, false, [](const Sum& s, bool /*adds*/, Sum& to) { to = s; });
  }
};

/// Stores the fold of line n as output n in row-major order.
template <class C, class Arithmetic>
struct store_output {
  strided<C> c;
  index cols;
  bool adds;
  Arithmetic math;

  WEFT_DEVICE void operator()(index n, const typename Arithmetic::sum& total) const {
    store_sum(math, total, adds, c(n / cols, n % cols));
  }
};

}  // namespace weft::detail

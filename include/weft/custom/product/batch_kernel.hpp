// The tiled product kernel, on each block of a batch.
#pragma once

#include "weft/custom/product/tiled_kernel.hpp"
#include "weft/detail/device/products/blocks.hpp"

namespace weft::detail {

template <class Tuning, class A, class B, class C, class Arithmetic>
struct tiled_batch_kernel {
  template <class X>
  using block_of = std::conditional_t<is_strided<X>, X, remapped_access<X>>;
  using product = tiled_product<Tuning, block_of<A>, block_of<B>, Arithmetic, output_epilogue<C>>;
  using shared = typename product::shared;
  static constexpr int resident_blocks = product::resident_blocks;

  block_access<A> a;
  block_access<B> b;  ///< Transposed.
  block_access<strided<C>> c;
  bool a_along_k;
  bool b_along_k;
  product_shape shape;
  tile_order<Tuning::is.rows, Tuning::is.cols> order;
  bool adds;
  const unsigned* only_if;  ///< As in output_epilogue.
  Arithmetic math;

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void operator()(Block& block, shared& s) const {
    const index number = block.block_row();
    const product own{
        {a.block(number), shape.m, a_along_k}, {b.block(number), shape.n, b_along_k}, shape, order, {}, math};
    if (only_if != nullptr && *only_if == 0) return;
    const auto mine = own.assign(static_cast<unsigned>(block.block_col()));
    const typename product::patch at(block.warp(), block.lane());
    typename product::sums total;
    own.multiply_tile(block, s, mine, at, total);
    output_epilogue<C>{c.block(number), adds}(block, at, total, mine.tile, 0, shape, math);
  }
};

}  // namespace weft::detail

// Folding and ranking the lines of a product inside its kernel, and which kernel a shape gets.
#pragma once

#include <type_traits>

#include "weft/custom/lines/reduce.hpp"
#include "weft/custom/fused/short_kernel.hpp"
#include "weft/custom/fused/tiled_kernel.hpp"

namespace weft::detail {

template <class Math>
bool suits_short_product(product_shape shape, bool flipped) {
  return has_short_product<Math> && shape.k >= 1 && shape.k <= longest_short_k && (!flipped || is_symmetric<Math>);
}

/// False for the products that would leave most of a fused kernel's threads idle: the thin, and the small with a long
/// k. They are about the size of their own operands or less, so storing them costs little.
template <class Product>
bool is_worth_fusing(const oriented_access<Product>& product) {
  constexpr index least_side = on_gpu ? 32 : 2;
  constexpr index fills_the_card = on_gpu ? 1 << 20 : 0;
  const auto [m, n, k] = product.x.shape;
  if (suits_short_product<decltype(product.x.math)>(product.x.shape, product.flipped)) {
    return (product.flipped ? n : m) >= least_side;
  }
  return min_of(m, n) >= least_side && (m * n >= fills_the_card || k < 128);
}

/// Calls `use(plan, launch)`, where `launch(reader)` runs the kernel that suits `source` on that plan.
template <class Reader, class Lines, class Use>
void with_fused_kernel(call& owner, const Lines& source, piece_needs needs, const Use& use) {
  const auto use_kernel = [&]<class Kernel>(std::type_identity<Kernel> /*kernel*/) {
    const piece_plan plan = plan_pieces<Kernel>(source.count(), source.length(), needs);
    owner.took(Kernel::name);
    use(plan, [&](const Reader& reader) {
      launch(owner, blocks<Kernel::threads>(plan.blocks()), Kernel{source, reader, plan});
    });
  };
  if constexpr (has_short_product<typename Lines::arithmetic>) {
    if (suits_short_product<typename Lines::arithmetic>(source.shape, source.flipped)) {
      return use_kernel(std::type_identity<short_product<Lines, Reader>>{});
    }
  }
  use_kernel(std::type_identity<tiled_lines<Lines, Reader>>{});
}

/// Gives the fold of each line to `sink`. Pieces are merged in a fixed order, so runs repeat.
template <class Lines, class Fold, class Sink>
void fold_fused(call& owner, const Lines& source, const Fold& fold, const Sink& sink) {
  using sum = typename Fold::sum;
  const index lines = source.count();
  const auto fold_pieces = [&](const piece_plan& plan, const auto& launch_with) {
    const scratch<sum> memory(owner, plan.pieces > 1 ? lines * plan.pieces : 0);
    const strided<sum> sums{memory.data(), 1, lines};
    launch_with({fold, sink, sums});
    if (plan.pieces > 1) merge_lines(owner, read_only(sums), {lines, plan.pieces}, fold, sink);
  };
  with_fused_kernel<fold_reader<Fold, Sink>>(owner, source, {1, sizeof(sum)}, fold_pieces);
}

/// Does a rank_job that keeps few. If the lines are cut, it finds the first of each
/// piece and leaves the rest to `choose(values, positions, count)`, whose arguments have `count` for each line.
template <class Lines, class From, class Less, class Choose>
void rank_fused(call& owner, const Lines& source, const rank_job<From, Less>& job, const Choose& choose) {
  using value = typename From::value_type;
  const auto keep = static_cast<int>(job.keep);
  const auto rank_pieces = [&](const piece_plan& plan, const auto& launch_with) {
    if (plan.pieces == 1) return launch_with({job.order, job.values, job.positions, keep});
    const index count = plan.pieces * keep;
    const scratch<value> values(owner, job.shape.rows * count);
    const scratch<index> positions(owner, job.shape.rows * count);
    launch_with({job.order, {values.data(), count, 1}, {positions.data(), count, 1}, keep});
    choose(values.data(), positions.data(), count);
  };
  // Most insertions come early in a piece, so pieces are long beside what they keep.
  const piece_needs needs{(on_gpu ? 64 : 1) * job.keep, job.keep * static_cast<index>(sizeof(value) + sizeof(index))};
  with_fused_kernel<rank_reader<value, Less>>(owner, source, needs, rank_pieces);
}

}  // namespace weft::detail

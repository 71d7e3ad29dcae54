// Whether `automatic` reads a product inside a kernel, or stores it first by whatever matmul finds quickest.
#pragma once

#include <cmath>

#include "weft/custom/fused/fused.hpp"
#include "weft/custom/product/choose_tiling.hpp"
#include "weft/custom/tensor/floats.hpp"
#include "weft/custom/tensor/nearest.hpp"

namespace weft::detail {

/// About how many nanoseconds a block takes for each position of its lines, with `sharing` blocks on a multiprocessor.
template <class Lines, class Reader>
double position_nanoseconds(std::type_identity<short_product<Lines, Reader>> /*kind*/, index lines, index k,
                            double sharing) {
  using kernel = short_product<Lines, Reader>;
  const fused_speeds& speeds = current_tuning().fused;
  const double steps = static_cast<double>(k) * (1 + Lines::arithmetic::cost) / 2 + speeds.short_read;
  const double busy = std::max(0.4 * kernel::lines, static_cast<double>(min_of<index>(lines, kernel::lines)));
  return steps * std::max(speeds.short_alone, sharing * busy / speeds.short_rate);
}

template <class Lines, class Reader>
double position_nanoseconds(std::type_identity<tiled_lines<Lines, Reader>> /*kind*/, index /*lines*/, index k,
                            double sharing) {
  using kernel = tiled_lines<Lines, Reader>;
  const tuning& speeds = current_tuning();
  const tiling_speed own = kernel::tuning::speed_in(speeds.tiled);
  const double rate = std::min(own.rate, speeds.tiled.peak_rate / Lines::arithmetic::cost);
  return sharing * kernel::lines * (static_cast<double>(k) / rate + speeds.fused.tiled_read / own.rate);
}

/// About how many nanoseconds a fused kernel takes, beyond an empty one. `keep` is 0 for a fold.
template <class Kernel>
double fused_nanoseconds(std::type_identity<Kernel> kind, extent shape, index k, section_needs needs, index keep) {
  const tuning& speeds = current_tuning();
  const section_plan plan = plan_sections<Kernel>(shape.rows, shape.cols, needs);
  const auto sharing = static_cast<double>(ceil_div(plan.blocks(), multiprocessors()));
  const auto length = static_cast<double>(ceil_div(shape.cols, plan.sections));
  const auto positions =
      static_cast<double>(ceil_div(ceil_div(shape.cols, plan.sections), Kernel::step) * Kernel::step);
  const double product = positions * position_nanoseconds(kind, shape.rows, k, sharing);
  if (keep == 0) return product + (plan.sections > 1 ? speeds.tiled.second_launch : 0);
  constexpr double with_lists = 1.2;  // They take registers from the product.
  const auto kept = static_cast<double>(keep);
  const double insertions = kept * (std::log(length / kept) + 0.3);
  return with_lists * product + (plan.sections > 1 ? speeds.fused.top_k_start / 2 : 0) +
         insertions * (speeds.fused.insertion + kept * speeds.fused.insertion_per_kept) *
             std::max(1.0, sharing / Kernel::resident_blocks);
}

/// The least time that storing a product and then reading it should take. Where tensor cores or cuBLAS may apply it is
/// far too low, which is the safe side: storing is never much slower than separate calls.
template <class Product>
double stored_nanoseconds(const Product& product, extent shape, index keep) {
  using math = typename Product::arithmetic;
  using left = typename Product::left_type;
  const tuning& speeds = current_tuning();
  const product_shape sides = product.shape;
  constexpr double most_gain = 32;
  const bool has_quicker_path = one_of<decltype(Product::ring), plus_times, modular, or_and> &&
                                (!std::same_as<left, float> || sides.k >= tensor::float_method::least_k);
  const double by_tiles =
      choose_tiling(sides, math::cost, tilings_for<sizeof(typename math::sum), math::cost, true>()).nanoseconds;
  // Sums of bytes are mostly stored in 32 bits.
  constexpr std::size_t size = sizeof(left) == 1 ? 4 : sizeof(typename Product::value_type);
  const double one_pass = static_cast<double>(shape.size()) * size / speeds.fused.memory_rate;
  const double time =
      std::max(one_pass, has_quicker_path ? by_tiles / most_gain : by_tiles) + speeds.tiled.second_launch + one_pass;
  if (keep == 0) return time;
  const index sorted = std::min({shape.cols, 150 * keep, index{2000}});
  return time + speeds.fused.top_k_start + static_cast<double>(shape.rows * sorted) / speeds.fused.sort_rate;
}

/// Whether fusing should be about as quick as storing, and so is better for the memory that it saves.
template <class Reader, class From>
bool is_quick_fused(const From& from, extent shape, section_needs needs, index keep) {
  const auto& leaf = product_leaf(from);
  using lines = product_lines<From, decltype(leaf.x.a), decltype(leaf.x.b)>;
  const double fused = with_fused_kind<lines, Reader>(leaf.x.shape, leaf.flipped, [&](auto kind) {
    return fused_nanoseconds(kind, shape, leaf.x.shape.k, needs, keep);
  });
  return fused <= 1.03 * stored_nanoseconds(leaf.x, shape, keep);
}

template <class From, class Fold, class Sink>
bool is_quick_fused(const fold_job<From, Fold, Sink>& job) {
  return is_quick_fused<fold_reader<Fold, Sink>>(job.from, job.shape, {1, sizeof(typename Fold::sum)}, 0);
}

template <class From, class Less>
bool is_quick_fused(const rank_job<From, Less>& job) {
  using value = typename From::value_type;
  return is_quick_fused<rank_reader<value, Less>>(job.from, job.shape, needs_to_keep<value>(job.keep), job.keep);
}

/// Whether a shortlist of the best `keep` dot products would lose to storing them all. With a long k, packing each
/// point and reranking each query's candidates can cost more than the stores that a shortlist saves.
template <class From>
bool is_quicker_stored(const From& /*from*/, extent /*shape*/, index /*keep*/) {
  return false;
}

template <class A, class B, class Value>
bool is_quicker_stored(const oriented_access<product_access<A, B, plus_times, Value>>& from, extent shape, index keep) {
  constexpr index least_k = 256;
  const product_shape sides = from.x.shape;
  if (sides.k < least_k || shape.rows <= tensor::most_few_queries) return false;
  const fused_speeds& speeds = current_tuning().fused;
  // Floats are packed either way, and their stored product takes more pieces than a shortlist does.
  constexpr bool are_floats = std::same_as<typename A::value_type, float>;
  // A shortlist first transposes points that do not run along k.
  const bool transposes =
      from.flipped ? runs_down(from.x.a, {sides.m, sides.k}) : !runs_down(from.x.b, {sides.k, sides.n});
  const double each_point = speeds.point_packing / (are_floats ? 3 : 1) +
                            (transposes ? 2.0 * sizeof(typename A::value_type) / speeds.memory_rate : 0);
  const double spent =
      static_cast<double>(shape.cols) * each_point + static_cast<double>(shape.rows * keep) * speeds.reranking;
  const double to_store = 1.5 * sizeof(float) / speeds.memory_rate;  // Half of the writing hides behind the product.
  return spent > static_cast<double>(shape.size()) *
                     (to_store / static_cast<double>(sides.k) + (are_floats ? speeds.further_pieces : 0));
}

}  // namespace weft::detail

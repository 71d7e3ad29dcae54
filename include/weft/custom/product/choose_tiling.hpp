// Which tilings a product has, and which of them should be quickest for a shape.
#pragma once

#include <array>

#include "weft/custom/product/tilings.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/detail/dispatch/tuning.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft::detail {

/// The tilings that one instance of the product is compiled with: `Split` for sections of k, and the rest for all of
/// it.
template <class Split, class... Whole>
struct tiling_set {};

/// Each tiling costs about a second of build time, so only the common products get them all.
template <std::size_t Bytes, int Cost, bool Common>
constexpr auto tilings_for() {
  using namespace tilings;
  if constexpr (Bytes > 16) {
    return tiling_set<bulky, bulky>{};
  } else if constexpr (!on_gpu) {
    return tiling_set<host, host>{};
  } else if constexpr (Bytes > 8 || Cost > 8) {
    return tiling_set<small_16, small_16>{};
  } else if constexpr (Bytes > 4) {
    return tiling_set<deep_8, small_8, large_8>{};
  } else if constexpr (Common) {
    return tiling_set<deep, tiny, small, medium, large, tall, wide>{};
  } else {
    return tiling_set<deep, small, large>{};
  }
}

/// About how many nanoseconds a product takes on this tiling with k in `sections`, when a step costs `cost`.
template <class Tiling>
constexpr double estimate(const tiled_speeds& speeds, product_shape shape, int cost, int multiprocessors,
                          index sections = 1) {
  constexpr tiling t = Tiling::is;
  const tiling_speed own = Tiling::speed_in(speeds);
  const index blocks = ceil_div(shape.m, t.rows) * ceil_div(shape.n, t.cols) * sections;
  const double shared = static_cast<double>(ceil_div(blocks, multiprocessors) * t.rows * t.cols);
  const double step = std::max(own.alone, shared / std::min(own.rate, speeds.peak_rate / cost));
  const double product = step * static_cast<double>(ceil_div(shape.k, sections) + t.depth);
  if (sections == 1) return product;
  return product + speeds.second_launch + static_cast<double>(shape.m * shape.n * sections) / speeds.merge_rate;
}

/// The length of the sections of k that fill the card, in whole slices.
constexpr index section_length_for(const tiling& t, product_shape shape, int multiprocessors) {
  const index tiles = ceil_div(shape.m, t.rows) * ceil_div(shape.n, t.cols);
  const index sections = std::max<index>(1, 4 * index{multiprocessors} / tiles);
  return std::max<index>(2, ceil_div(ceil_div(shape.k, sections), t.depth)) * t.depth;
}

/// The tiling that should be quickest: a place in the list of whole ones, and if splitting k should be quicker still,
/// the length of its sections.
struct tiling_choice {
  double nanoseconds;
  std::ptrdiff_t place;
  index section_length;
};

template <class Split, class... Whole>
tiling_choice choose_tiling(product_shape shape, int cost, tiling_set<Split, Whole...> /*set*/) {
  const int card = multiprocessors();
  const tiled_speeds& speeds = current_tuning().tiled;
  const std::array times{estimate<Whole>(speeds, shape, cost, card)...};
  const auto best = std::min_element(times.begin(), times.end());
  const index section_length = section_length_for(Split::is, shape, card);
  const index sections = ceil_div(shape.k, section_length);
  const double split = sections > 1 ? estimate<Split>(speeds, shape, cost, card, sections) : *best;
  return {min_of(split, *best), best - times.begin(), split < *best ? section_length : 0};
}

}  // namespace weft::detail

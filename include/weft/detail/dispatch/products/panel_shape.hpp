// How large a block of a view is stored at one time, for a job that reads its lines.
#pragma once

#include <algorithm>
#include <cmath>

#include "weft/detail/dispatch/products/product_store.hpp"

namespace weft::detail {

/// Whether a product in X is the operand of another.
template <class X, class Children = children_t<X>>
inline constexpr bool nests_products = false;
template <class X, class... Xs>
inline constexpr bool nests_products<X, list<child<Xs>...>> =
    ((is_product<X> ? holds_product<Xs> : nests_products<Xs>) || ...);

/// How many bytes of memory `x` reads.
template <class X>
index input_bytes(const X& x, extent shape) {
  index bytes = 0;
  for_each_region(x, shape, [&](const region& r, placement /*where*/) {
    if (r.origin == nullptr) return;
    bytes += r.element_size * (r.row_step != 0 ? r.shape.rows : 1) * (r.col_step != 0 ? r.shape.cols : 1);
  });
  return bytes;
}

/// Each panel packs its operands again, and leaves the card half idle as each of its kernels starts and ends. These
/// sizes keep that under a tenth of the time of the quickest products. top_k and 64-bit integers have the most kernels.
inline constexpr index large_panel_bytes = 512 << 20;
inline constexpr index largest_panel_bytes = 1 << 30;

/// The most bytes for a panel of `x`. Under `automatic` that is at least `least`, and grows with the inputs.
template <choice Choice, class X>
index panel_bytes(const X& x, extent shape, index least = large_panel_bytes) {
  if (!on_gpu || Choice != choice::automatic) return usual_panel_bytes;
  return std::clamp(4 * input_bytes(x, shape), least, largest_panel_bytes);
}

/// The length of the fewest equal parts of `total` that are at most `most`, in whole tiles if it is several.
constexpr index even_part(index total, index most) {
  constexpr index tile = 256;
  const index unit = most >= 2 * tile ? tile : 1;
  return total <= most ? total : ceil_div(ceil_div(total, ceil_div(total, most / unit * unit)), unit) * unit;
}

/// The panel of a reduction, whose lines may be cut into sections of at least `least_width`. One that is nearly
/// square packs the least of its operands, so it is only about `aspect` squared times as wide as it is high.
template <class X>
extent panel_within(index bytes, extent shape, index least_width, index aspect) {
  const index area = max_of<index>(1, bytes / stored_bytes<X>);
  if (shape.size() <= area) return shape;
  const auto side = static_cast<index>(std::sqrt(static_cast<double>(area)));
  const index wanted = max_of(max_of(area / min_of(shape.rows, side), aspect * side), least_width);
  // A product within an operand would be computed again for each section.
  const index width =
      nests_products<X> ? shape.cols : max_of(even_part(shape.cols, wanted), min_of(least_width, shape.cols));
  return {even_part(shape.rows, max_of<index>(1, area / width)), width};
}

}  // namespace weft::detail

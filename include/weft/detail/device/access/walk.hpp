// What follows from visiting an accessor and all that lies beneath it.
#pragma once

#include "weft/detail/device/access/accessor.hpp"

namespace weft::detail {

/// Calls `visit(accessor, shape, placement)` on `x`, and then on each accessor beneath it.
template <class X, class Visit>
void walk(const X& x, extent shape, const Visit& visit, placement where = {}) {
  static_assert(
      has_children<X> || requires { x.memory(shape); } || requires { x.functor(); },
      "an accessor must say what it reads");
  visit(x, shape, where);
  unpack(children_of(x, shape),
         [&](const auto&... each) { (walk(each.access, each.shape, visit, where.then(each.where)), ...); });
}

/// Calls `visit(region, placement)` for all the memory that `x` reads.
template <class X, class Visit>
void for_each_region(const X& x, extent shape, const Visit& visit) {
  walk(x, shape, [&]([[maybe_unused]] const auto& y, [[maybe_unused]] extent own, [[maybe_unused]] placement where) {
    if constexpr (requires { y.memory(own); }) visit(y.memory(own), where);
  });
}

/// Whether `x(0, n)` is element n of `x` in row-major order, so that a kernel can treat it as one long row.
template <class X>
bool is_flat(const X& x, extent shape) {
  bool flat = true;
  auto visit = [&](const region& r, placement where) {
    flat = flat && where.in_place && (r.origin != nullptr || r.col_step != 0) && r.row_step == shape.cols * r.col_step;
  };
  for_each_region(x, shape, visit);
  return flat || shape.rows == 1;
}

/// Whether most of the memory behind `x` is closer together down a column than along a row.
template <class X>
bool runs_down(const X& x, extent shape) {
  if (shape.rows == 1 || shape.cols == 1) return shape.rows > 1;
  int votes = 0;
  auto visit = [&](const region& r, placement where) {
    if (r.shape.rows < 2 || r.shape.cols < 2 || r.row_step == 0 || r.col_step == 0) return;
    const bool down = max_of(r.row_step, -r.row_step) < max_of(r.col_step, -r.col_step);
    votes += down != where.flipped ? 1 : -1;
  };
  for_each_region(x, shape, visit);
  return votes > 0;
}

}  // namespace weft::detail

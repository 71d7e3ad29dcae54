// views::slice and views::reverse. Each is writable where its operand is, and strided if that is.
#pragma once

#include <utility>

#include "weft/core/operand.hpp"
#include "weft/detail/dispatch/products/selection.hpp"

namespace weft {

/// A whole side, in place of a slice_range.
struct all_t {};
inline constexpr all_t all{};

/// From `first` to just before `last`, in steps that may be negative. Nothing is counted from the end, so to step back
/// through element 0, `last` is -1.
class slice_range {
 public:
  slice_range(all_t /*whole*/) : is_whole_(true) {}

  template <std::integral First, std::integral Last, std::integral Step = index>
  slice_range(First first, Last last, Step step = 1)
      : first_(static_cast<index>(first)), last_(static_cast<index>(last)), step_(static_cast<index>(step)) {}

  /// Throws value_error for a step of 0, and shape_error if an end is outside `length`.
  detail::progression within(index length, const char* of_what) const {
    return detail::progression_within(first_, is_whole_ ? length : last_, step_, length, of_what);
  }

 private:
  index first_ = 0;
  index last_ = 0;
  index step_ = 1;
  bool is_whole_ = false;
};

namespace detail {

template <class View>
auto sliced(const View& from, const lattice& part) {
  const auto select = [&](const auto& x) { return selected(x, from.shape(), part); };
  return select_or_remap<View::rank>(from, part.shape(), part.map(), select);
}

}  // namespace detail
namespace views {

template <operand V>
auto slice(V&& v, const slice_range& elements) {
  static_assert(rank_of<V> == 1, "weft: a matrix is sliced both ways; write slice(m, rows, weft::all)");
  const auto from = detail::to_view(std::forward<V>(v));
  return detail::sliced(from, {{0, 1, 1}, elements.within(from.size(), "elements")});
}

template <operand M>
auto slice(M&& m, const slice_range& rows, const slice_range& cols) {
  static_assert(rank_of<M> == 2, "weft: a vector is sliced one way; write slice(v, {first, last})");
  const auto from = detail::to_view(std::forward<M>(m));
  return detail::sliced(from, {rows.within(from.rows(), "rows"), cols.within(from.cols(), "columns")});
}

/// The elements of `v`, last first.
template <operand V>
auto reverse(V&& v) {
  static_assert(rank_of<V> == 1,
                "weft: reverse needs a vector; for rows write slice(m, {m.rows() - 1, -1, -1}, weft::all)");
  const index last = detail::extent_of(v).size() - 1;
  return views::slice(std::forward<V>(v), {last, -1, -1});
}

}  // namespace views
}  // namespace weft

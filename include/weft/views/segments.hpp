// weft::segments and weft::groups: lines of unequal length.
#pragma once

#include <string>
#include <utility>

#include "weft/core/errors.hpp"
#include "weft/core/operand.hpp"
#include "weft/detail/runtime/parameters.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft {

/// What segments() returns. Like a view, it shares ownership.
template <class View, class Offsets>
class segmented {
 public:
  using value_type = typename View::value_type;

  segmented(View base, Offsets offsets) : base_(std::move(base)), offsets_(std::move(offsets)) {}

  /// How many lines there are.
  index size() const { return offsets_.size() - 1; }

  const View& base() const { return base_; }
  const Offsets& division() const { return offsets_; }

  WEFT_REFUSE_HOST_LOOPS;

 private:
  View base_;
  Offsets offsets_;
};

/// What groups() returns. Like a view, it shares ownership.
template <class View, class Keys>
class grouped {
 public:
  using value_type = typename View::value_type;

  grouped(View base, Keys keys, index count) : base_(std::move(base)), keys_(std::move(keys)), count_(count) {}

  /// How many groups there are.
  index size() const { return count_; }

  const View& base() const { return base_; }
  const Keys& division() const { return keys_; }

  WEFT_REFUSE_HOST_LOOPS;

 private:
  View base_;
  Keys keys_;
  index count_;
};

namespace detail {

template <class X>
inline constexpr bool is_segmented = false;
template <class View, class Offsets>
inline constexpr bool is_segmented<segmented<View, Offsets>> = true;

template <class X>
inline constexpr bool is_grouped = false;
template <class View, class Keys>
inline constexpr bool is_grouped<grouped<View, Keys>> = true;

template <class X>
concept segment_lines = is_segmented<std::remove_cvref_t<X>>;

/// The shape of a vector as one column, and of a matrix as it is.
constexpr extent as_column_extent(extent shape) { return shape.rank == 1 ? shape.transposed() : shape; }

}  // namespace detail

/// What segments() and groups() return.
template <class X>
concept ragged = detail::segment_lines<X> || detail::is_grouped<std::remove_cvref_t<X>>;

/// Line i is the elements, or rows, of `x` from `offsets[i]` up to `offsets[i + 1]`. The offsets are checked as they
/// are read: one that is out of range or falls is a value_error by the rule for indices, and then nothing is written.
template <operand X, operand Offsets>
auto segments(X&& x, Offsets&& offsets) {
  static_assert(std::integral<value_t<Offsets>> && rank_of<Offsets> == 1, "weft: offsets must be a vector of integers");
  if (detail::extent_of(offsets).size() == 0)
    throw shape_error("segments: there are no offsets; there must be one more than there are lines");
  return segmented(detail::to_view(std::forward<X>(x)), detail::to_input(std::forward<Offsets>(offsets)));
}

/// Group g is the elements, or rows, of `x` whose key is g, in their order. A key that is not from 0 up to `count` is a
/// value_error by the rule for indices. Throws shape_error unless each element or row has a key.
template <operand X, operand Keys>
auto groups(X&& x, Keys&& keys, index count) {
  using namespace detail;
  static_assert(std::integral<value_t<Keys>> && rank_of<Keys> == 1, "weft: keys must be a vector of integers");
  const extent shape = extent_of(x);
  require_shapes(extent_of(keys).size() == as_column_extent(shape).rows, "groups", {"the input", shape},
                 {"the keys", extent_of(keys)}, shape.rank == 1 ? "each element needs a key" : "each row needs a key");
  require_choice("groups", count, extent_of(keys).size(), require_possible("groups", vector_extent(count), 16));
  return grouped(to_input(std::forward<X>(x)), to_input(std::forward<Keys>(keys)), count);
}

}  // namespace weft

// Accessors: the part of a view that is copied into a kernel.
//
// Every accessor has a `value_type` and a device `operator()(row, col)`. It tells the host what it is made of through
// whichever of these members apply. Overlap, the direction to read in, faults and the handling of products all follow.
//   children(shape)        a list with a `child` for each accessor that it reads
//   with_children(ys...)   the same accessor, reading others that have the same shapes
//   memory(shape)          the `region` that it reads itself
//   functor()              a user's object, which may hold pointers
//   reporter()             the `fault_reporter` that it writes to
// `shape` may be just the corner that is being read. So an accessor that moves elements about stores its children's.
//
// Kernels read a patch of neighbours at a time, which is quicker if an accessor sets `reads_patches` and has one of
// these:
//   locate(patch, use)          returns located() of the child that holds the patch whole, or else false
//   read(block, patch, packs)   reads the patch itself
#pragma once

#include "weft/detail/device/extent.hpp"
#include "weft/detail/device/list.hpp"

namespace weft::detail {

/// A strided range of memory, with its steps in bytes. A null origin stands for values computed from their position,
/// and then the steps are 0 unless only the row-major position counts.
struct region {
  const void* origin = nullptr;
  index element_size = 0;
  index row_step = 0;
  index col_step = 0;
  extent shape;
};

/// How the elements of one accessor land in another that reads it.
struct placement {
  bool in_place = true;  ///< Element (i, j) of the reader takes element (i, j) and no other.
  bool flipped = false;  ///< The rows that are read run down the reader.

  static constexpr placement moved() { return {false, false}; }
  static constexpr placement transposed() { return {false, true}; }

  /// The placement of something that is placed by `inner` in what this places.
  constexpr placement then(placement inner) const { return {in_place && inner.in_place, flipped != inner.flipped}; }
};

template <class X>
struct child {
  const X& access;
  extent shape;
  placement where;
};

template <class... Xs>
using child_list = list<child<Xs>...>;

template <class X>
concept has_children = requires(const X& x) { x.children(extent{}); };

template <class X>
auto children_of([[maybe_unused]] const X& x, [[maybe_unused]] extent shape) {
  if constexpr (has_children<X>) {
    return x.children(shape);
  } else {
    return child_list<>{};
  }
}

/// A trait recurses by specialising on this, as holds_product does.
template <class X>
using children_t = decltype(children_of(std::declval<const X&>(), extent{}));

/// `x`, with the accessor `change(child)` in place of each child.
template <has_children X, class Change>
auto rebuilt(const X& x, extent shape, const Change& change) {
  return unpack(x.children(shape), [&](const auto&... each) { return x.with_children(change(each)...); });
}

/// What an accessor returns. Accessors spell it out: to the host compiler, nvcc shows a deduced return type as void.
template <class X>
using reference_t = decltype(std::declval<const X&>()(index{}, index{}));

template <class X>
concept writable_access = std::is_same_v<reference_t<X>, typename X::value_type&>;

template <class X>
inline constexpr bool reads_patches = requires { requires X::reads_patches; };

/// Calls `use(source, patch)` with the accessor, beneath X or X itself, that has these elements as one patch. Returns
/// whether there is one.
template <class X, class Patch, class Use>
WEFT_DEVICE WEFT_INLINE bool located([[maybe_unused]] const X& x, [[maybe_unused]] const Patch& part,
                                     [[maybe_unused]] const Use& use) {
  if constexpr (!reads_patches<X>) {
    return false;
  } else if constexpr (requires { x.locate(part, use); }) {
    return x.locate(part, use);
  } else {
    use(x, part);
    return true;
  }
}

template <class X>
inline constexpr bool is_product = false;

/// Whether an accessor reads a product, at any depth.
template <class X, class Children = children_t<X>>
inline constexpr bool holds_product = false;
template <class X, class... Xs>
inline constexpr bool holds_product<X, list<child<Xs>...>> = is_product<X> || (holds_product<Xs> || ...);

/// Whether reading an accessor may report a fault.
template <class X, class Children = children_t<X>>
inline constexpr bool holds_reporter = false;
template <class X, class... Xs>
inline constexpr bool holds_reporter<X, list<child<Xs>...>> =
    requires(const X& x) { x.reporter(); } || (holds_reporter<Xs> || ...);

}  // namespace weft::detail

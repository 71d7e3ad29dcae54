// What the two kernels share that give a product's lines to a reader: their input, and how they cut it among blocks.
#pragma once

#include "weft/detail/device/access/leaves.hpp"
#include "weft/detail/device/jobs.hpp"

namespace weft::detail {

/// The rows of the product of `a` and `b`, or if `flipped` its columns, as the transforms of `from` change them.
template <class From, class A, class B>
struct product_lines {
  using arithmetic = typename product_leaf_t<From>::arithmetic;
  using result = typename product_leaf_t<From>::value_type;
  using value_type = typename From::value_type;

  From from;
  A a;
  B b;
  product_shape shape;
  arithmetic math;
  bool flipped;

  WEFT_HOST_DEVICE index count() const { return flipped ? shape.n : shape.m; }
  WEFT_HOST_DEVICE index length() const { return flipped ? shape.m : shape.n; }

  /// The N elements of a line from `position` on, where the product has `results`.
  template <int N>
  WEFT_DEVICE WEFT_INLINE slots<value_type, N> elements(index line, index position,
                                                        const slots<result, N>& results) const {
    slots<value_type, N> batch;
    WEFT_UNROLL
    for (int k = 0; k < N; ++k) batch[k] = element_given<result>{results[k], line, position + k}.of(from);
    return batch;
  }
};

/// Each block takes one section of a group of lines. Sections are whole numbers of units, as equal as can be.
struct section_plan {
  static constexpr index unit = on_gpu ? 128 : 32;

  index groups;
  index sections;
  index length;

  struct share {
    index group;
    index section;
    index begin;
    index end;
  };

  index blocks() const { return groups * sections; }

  WEFT_DEVICE share share_of(index block) const {
    const index section = block / groups;
    const index units = ceil_div(length, unit);
    return {block - section * groups, section, units * section / sections * unit,
            min_of(length, units * (section + 1) / sections * unit)};
  }
};

}  // namespace weft::detail

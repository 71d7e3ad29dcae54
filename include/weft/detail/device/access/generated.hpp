// The accessor of views::generate and views::iota.
#pragma once

#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/device/functor_result.hpp"

namespace weft::detail {

template <class F>
struct generated_access {
  using value_type = result_t<F, index, index>;

  F f;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const { return f(row, col); }

  static region memory(extent /*shape*/) { return {}; }
  const F& functor() const { return f; }
};

struct row_major_position {
  index cols;

  WEFT_HOST_DEVICE index operator()(index row, index col) const { return row * cols + col; }
};

struct column_number {
  WEFT_HOST_DEVICE index operator()(index /*row*/, index col) const { return col; }
};

}  // namespace weft::detail

// The accessor of views::transform, views::zip_transform and the operators.
#pragma once

#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/device/functor_result.hpp"

namespace weft::detail {

/// F of the elements that several accessors have at one position.
template <class F, class... Xs>
struct mapped_access {
  using value_type = result_t<F, typename Xs::value_type...>;
  static constexpr bool reads_patches = true;

  list<Xs...> xs;
  F f;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const { return apply(xs, row, col); }

  child_list<Xs...> children(extent shape) const {
    return unpack(xs, [&](const Xs&... x) { return list_of(child<Xs>{x, shape, {}}...); });
  }

  template <class... Ys>
  mapped_access<F, Ys...> with_children(const Ys&... ys) const {
    return {list_of(ys...), f};
  }

  const F& functor() const { return f; }

 private:
  template <class... Unread, class... Values>
  WEFT_DEVICE WEFT_INLINE value_type apply([[maybe_unused]] const list<Unread...>& unread, [[maybe_unused]] index row,
                                           [[maybe_unused]] index col, const Values&... values) const {
    if constexpr (sizeof...(Unread) == 0) {
      return f(values...);
    } else {
      return apply(unread.rest, row, col, values..., unread.first(row, col));
    }
  }
};

template <class X>
inline constexpr bool is_mapped = false;
template <class F, class... Xs>
inline constexpr bool is_mapped<mapped_access<F, Xs...>> = true;

}  // namespace weft::detail

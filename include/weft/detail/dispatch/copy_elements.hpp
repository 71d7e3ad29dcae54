// The elementwise job that copies, fills and converts for every algorithm, from any accessor.
#pragma once

#include <type_traits>

#include "weft/custom/copy/copy.hpp"
#include "weft/detail/device/access/flattened.hpp"
#include "weft/detail/dispatch/run.hpp"

#ifdef WEFT_BACKEND_CPU
#include "weft/host/copy.hpp"
#endif

namespace weft::detail {

template <class T>
auto as_words(const strided<T>& x) {
  using word = std::conditional_t<std::is_const_v<T>, const word_t<std::remove_const_t<T>>, word_t<T>>;
  return strided<word>{reinterpret_cast<word*>(x.data), x.row_stride, x.col_stride};
}

template <class T>
auto as_words(const constant_access<T>& x) {
  return constant_access<word_t<T>>{same_bits<word_t<T>>(x.value)};
}

/// A strided vector as a row-major matrix of `shape`.
template <class T>
strided<T> folded(const strided<T>& line, extent shape) {
  return {line.data, shape.cols * line.col_stride, line.col_stride};
}

/// Converts `from` into `to`, which must not overlap it except element for element.
template <choice Choice, class From, class To>
void copy_elements(call& caller, const From& from, const To& to, extent shape) {
  using value = typename To::value_type;
  constexpr bool moves_bits = std::same_as<From, strided<const value>> || std::same_as<From, constant_access<value>>;
  if (shape.size() == 0) return;
  // Giving the other side a flattened view's shape saves a division for each element.
  if constexpr (is_flattened<From> && is_strided<To>) {
    copy_elements<Choice>(caller, read_only(from.x), folded(to, from.inner), from.inner);
  } else if constexpr (is_flattened<To> && is_strided<From>) {
    copy_elements<Choice>(caller, folded(from, to.inner), to.x, to.inner);
  } else if constexpr (is_flattened<To> && std::same_as<From, constant_access<value>>) {
    copy_elements<Choice>(caller, from, to.x, to.inner);
  } else {
    if (is_flat(from, shape) && is_flat(to, shape)) shape = vector_extent(shape.size());
    if constexpr (moves_bits && is_strided<To>) {
      run<Choice>(caller,
                  copy_job<decltype(as_words(from)), strided<word_t<value>>>{as_words(from), as_words(to), shape});
    } else {
      run<Choice>(caller, copy_job<From, To>{from, to, shape});
    }
  }
}

}  // namespace weft::detail

// The elementwise steps before and after a radix sort.
#pragma once

#include "weft/detail/device/access/strided.hpp"
#include "weft/detail/device/numbers.hpp"
#include "weft/detail/device/words.hpp"

namespace weft::detail {

template <class Word>
struct radix_pairs {
  Word* keys;
  Word* payloads;
  Word* spare_keys;
  Word* spare_payloads;
};

template <class T>
inline constexpr int key_bits = 8 * static_cast<int>(sizeof(computed_t<T>));

/// A number of key_bits<T> bits that is less, equal and greater just when `x` is under `ascending`.
template <class Word, class T>
WEFT_DEVICE WEFT_INLINE Word radix_key(const T& x) {
  constexpr Word sign = Word{1} << (key_bits<T> - 1);
  constexpr Word all = sign | (sign - 1);
  if constexpr (floating<T>) {
    const auto value = static_cast<computed_t<T>>(x);
    Word bits = 0;
    memcpy(&bits, &value, sizeof(value));
    if (is_nan(value)) return all;
    if (value == 0) return sign;
    return bits ^ ((bits & sign) != 0 ? all : sign);
  } else {
    return (static_cast<Word>(x) ^ (std::is_signed_v<T> ? sign : 0)) & all;
  }
}

/// The number that radix_key() gave `key` for.
template <class T, class Word>
WEFT_DEVICE WEFT_INLINE computed_t<T> value_of_key(Word key) {
  constexpr Word sign = Word{1} << (key_bits<T> - 1);
  if constexpr (floating<T>) {
    return same_bits<computed_t<T>>((key & sign) != 0 ? key ^ sign : ~key);
  } else {
    return static_cast<T>(key ^ (std::is_signed_v<T> ? sign : 0));
  }
}

/// Some whole lines, end to end.
struct radix_batch {
  index first_line;
  index lines;
  index length;
  bool carries_elements;  ///< The payloads are the elements themselves, and not their numbers in the batch.

  WEFT_DEVICE index line_of(index n) const { return lines == 1 ? 0 : n / length; }
};

template <class From, class Word>
struct make_radix_pair {
  using value = typename From::value_type;

  From from;
  bool reversed;
  radix_batch batch;
  radix_pairs<Word> pairs;
  value* elements;

  WEFT_DEVICE void operator()(index n) const {
    const index line = batch.line_of(n);
    const value x = from(batch.first_line + line, n - line * batch.length);
    const Word key = radix_key<Word>(x);
    Word payload = 0;
    memcpy(&payload, &x, sizeof(x));
    pairs.keys[n] = reversed ? key ^ (~Word{0} >> (8 * sizeof(Word) - key_bits<value>)) : key;
    pairs.payloads[n] = batch.carries_elements ? payload : static_cast<Word>(n);
    if (elements != nullptr) elements[n] = x;
  }
};

template <class Word>
struct key_by_line {
  radix_pairs<Word> pairs;
  Word length;

  WEFT_DEVICE void operator()(index n) const { pairs.keys[n] = pairs.payloads[n] / length; }
};

template <class T, class Word>
struct write_ranked {
  strided<T> values;
  strided<index> positions;
  index keep;
  radix_batch batch;
  const Word* payloads;
  const T* elements;

  WEFT_DEVICE void operator()(index n) const {
    const index line = batch.lines == 1 ? 0 : n / keep;
    const index rank = n - line * keep;
    const Word payload = payloads[line * batch.length + rank];
    if (positions.data != nullptr) {
      positions(batch.first_line + line, rank) = static_cast<index>(payload) - line * batch.length;
    }
    if (values.data == nullptr) return;
    slots<T, 1> carried;
    memcpy(static_cast<void*>(&carried), &payload, sizeof(T));
    values(batch.first_line + line, rank) = batch.carries_elements ? carried[0] : elements[payload];
  }
};

}  // namespace weft::detail

// The elementwise steps of selections, and of the algorithms that are made of them.
#pragma once

#include "weft/detail/device/jobs.hpp"
#include "weft/detail/device/numbers.hpp"

namespace weft::detail {

/// Finishes a select_job from the list of its true positions.
template <class Items>
struct copy_listed {
  Items items;
  const int* positions;
  const int* total;
  typename Items::value_type* to;

  WEFT_DEVICE void operator()(index n) const {
    if (n < *total) to[n] = items(0, positions[n]);
  }
};

/// What unique_counts() sorts elements of T as.
template <class T>
using sort_key_t =
    std::conditional_t<floating<T>, computed_t<T>, std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>>;

/// The bit that an unsigned T must flip to keep its order as a key.
template <class T>
inline constexpr sort_key_t<T> key_flip = std::is_unsigned_v<T> && sizeof(T) >= 4 ? smallest<sort_key_t<T>> : 0;

/// Equal elements get keys of the same bits, and every NaN the one that sorts last.
struct to_sort_key {
  template <class T>
  WEFT_DEVICE sort_key_t<T> operator()(const T& x) const {
    using key = sort_key_t<T>;
    if constexpr (floating<T>) {
      return is_nan(x) ? std::numeric_limits<key>::quiet_NaN() : static_cast<key>(x) + 0;
    } else {
      return static_cast<key>(x) ^ key { key_flip<T> };
    }
  }
};

template <class T>
struct from_sort_key {
  WEFT_DEVICE T operator()(sort_key_t<T> key) const {
    if constexpr (floating<T>) {
      return convert<T>(key);
    } else {
      return static_cast<T>(key ^ sort_key_t<T>{key_flip<T>});
    }
  }
};

/// Whether a sorted key differs from the next.
struct ends_run {
  template <class Key>
  WEFT_DEVICE bool operator()(Key key, Key next) const {
    return key != next && !(is_nan(key) && is_nan(next));
  }
};

/// Writes a run's value and length, from where each but the last run ends.
template <class T>
struct write_run {
  const sort_key_t<T>* sorted;
  index length;
  const index* lasts;
  index runs;
  T* values;
  index* counts;

  WEFT_DEVICE void operator()(index n) const {
    const index first = n == 0 ? 0 : lasts[n - 1] + 1;
    values[n] = from_sort_key<T>{}(sorted[first]);
    counts[n] = (n + 1 == runs ? length : lasts[n] + 1) - first;
  }
};

}  // namespace weft::detail

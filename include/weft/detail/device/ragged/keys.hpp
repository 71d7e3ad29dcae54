// The elementwise steps before and after a sort by integer keys, for groups, scatter and sparse matrices.
#pragma once

#include "weft/detail/device/access/packed_indices.hpp"
#include "weft/detail/device/ragged/jobs.hpp"
#include "weft/detail/device/ragged/readers.hpp"
#include "weft/detail/device/words.hpp"

namespace weft::detail {

/// Reports a key that is not below `count`, and gives `count` in its place. It branches, so read several keys first.
template <class Result>
struct key_check {
  Result count;
  fault_kind kind;  ///< From kind_for().
  fault_reporter faults{};

  template <class Key>
  WEFT_DEVICE WEFT_INLINE Result operator()(Key key, index position) const {
    if (static_cast<std::uint64_t>(static_cast<index>(key)) < static_cast<std::uint64_t>(count))
      return static_cast<Result>(key);
    faults.report_if(true, kind, static_cast<index>(key), position, count);
    return count;
  }
};

/// The key of each pair, and the position that a message gives for it.
template <class Keys>
struct keys_in_order {
  Keys keys;

  WEFT_DEVICE WEFT_INLINE index operator()(index n) const { return static_cast<index>(keys(0, n)); }
  WEFT_DEVICE WEFT_INLINE index position(index n) const { return n; }
};

struct key_pairs {
  packed_indices keys;
  packed_indices payloads;
};

struct own_position {
  WEFT_DEVICE WEFT_INLINE index operator()(index position) const { return position; }
};

/// An element of at most 4 bytes, which is cheaper to sort along with its key than to fetch by position afterwards.
template <class From>
struct element_bits {
  From from;

  WEFT_DEVICE WEFT_INLINE index operator()(index position) const {
    const typename From::value_type x = from(position, 0);
    std::uint32_t bits = 0;
    memcpy(&bits, static_cast<const void*>(&x), sizeof(x));
    return bits;
  }
};

/// The elements that element_bits gave.
template <class T>
struct carried_access {
  using value_type = T;

  packed_indices payloads;

  WEFT_DEVICE WEFT_INLINE T operator()(index position, index /*col*/) const {
    const std::uint32_t bits = payloads.data[position * payloads.words];
    slots<T, 1> x;
    memcpy(static_cast<void*>(&x), &bits, sizeof(T));
    return x[0];
  }
};

/// Makes `together` pairs, `step` apart, with their loads in flight at once.
template <class Key, class Payload>
struct make_key_pairs {
  static constexpr int together = on_gpu ? 4 : 1;

  Key key;
  Payload payload;
  key_check<index> check;
  index largest_key;
  key_pairs to;
  index count;
  index step;

  WEFT_DEVICE void operator()(index n) const {
    slots<index, together> keys;
    slots<index, together> payloads;
    WEFT_UNROLL
    for (int k = 0; k < together; ++k) {
      const index at = min_of(n + k * step, count - 1);
      payloads[k] = payload(at);
      keys[k] = key(at);
    }
    WEFT_UNROLL
    for (int k = 0; k < together; ++k) {
      if (n + k * step >= count) break;
      to.keys.set(n + k * step, min_of(check(keys[k], key.position(n + k * step)), largest_key));
      to.payloads.set(n + k * step, payloads[k]);
    }
  }
};

/// The rows of X in the order of some indices, which are known to be in range.
template <class X>
struct permuted_access {
  using value_type = typename X::value_type;

  X x;
  packed_indices order;

  WEFT_DEVICE WEFT_INLINE value_type operator()(index row, index col) const { return x(order(0, row), col); }

  WEFT_DEVICE WEFT_INLINE bool is_compact() const
    requires is_strided<X>
  {
    return order.words == 1 && detail::is_compact(x);
  }
  WEFT_DEVICE WEFT_INLINE indexed_column<value_type> compact_reader(index origin, index col) const {
    return {order.data + origin, compact_column_of(x, 0, col)};
  }
};

/// Gives a sink the positions that elements had before they were sorted.
template <class Sink>
struct unsorting_sink {
  Sink sink;
  packed_indices order;

  template <class Total>
  WEFT_DEVICE WEFT_INLINE void operator()(line_place at, Total total) const {
    total.position = order(0, total.position);
    at.start = 0;
    sink(at, total);
  }
  WEFT_DEVICE WEFT_INLINE void operator()(const line_place& at) const { sink(at); }
};

/// Copies a row of `from` to the row that its key names, unless a later row has the same key.
template <class From, class To>
struct scatter_last {
  From from;
  To to;
  extent shape;
  index limit;
  key_pairs sorted;

  WEFT_DEVICE void operator()(index n) const {
    const index rank = shape.cols == 1 ? n : n / shape.cols;
    const index col = n - rank * shape.cols;
    const index key = sorted.keys(0, rank);
    if (key == limit || (rank + 1 < shape.rows && sorted.keys(0, rank + 1) == key)) return;
    to(key, col) = convert<typename To::value_type>(from(sorted.payloads(0, rank), col));
  }
};

}  // namespace weft::detail

// Sorts numbers with CUB's radix sort, by keys that put NaN and -0 where the rules do.
//
// The segmented sorts synchronise, count in int and collapse on some shapes, so lines are sorted together by key and
// then by line number. A long line has a sort to itself, which needs no second step.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "weft/detail/device/orders.hpp"
#include "weft/library/pipeline.hpp"

namespace weft::detail {

/// A line of at least this many elements keeps the card busy by itself.
inline constexpr index long_radix_line = on_gpu ? 1 << 22 : 1 << 9;

template <class Word>
struct radix_pairs {
  Word* keys;
  Word* payloads;
  Word* spare_keys;
  Word* spare_payloads;
};

/// Sorts `count` pairs stably by the low `bits` of their keys, and may exchange the arrays with their spares.
/// These two are compiled into the library.
void radix_sort(const call& owner, radix_pairs<std::uint32_t>& pairs, index count, int bits);
void radix_sort(const call& owner, radix_pairs<std::uint64_t>& pairs, index count, int bits);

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

template <class Word, class From>
void rank_by_radix_words(const call& owner, const rank_job<From, ascending>& job) {
  using value = typename From::value_type;
  constexpr index most_together = on_gpu ? 1 << 28 : 1 << 12;  // Bounds the scratch memory.
  const index length = job.shape.cols;
  const index together = length >= long_radix_line ? 1 : min_of(job.shape.rows, most_together / length);
  const index room = together * length;
  const bool carries = together == 1 && job.positions.data == nullptr;
  const scratch<Word> keys(owner, room);
  const scratch<Word> payloads(owner, room);
  const scratch<Word> spare_keys(owner, room);
  const scratch<Word> spare_payloads(owner, room);
  const scratch<value> elements(owner, carries || job.values.data == nullptr ? 0 : room);
  radix_pairs<Word> pairs{keys.data(), payloads.data(), spare_keys.data(), spare_payloads.data()};

  for (index first = 0; first < job.shape.rows; first += together) {
    const radix_batch batch{first, min_of(together, job.shape.rows - first), length, carries};
    const index count = batch.lines * length;
    for_each_index(owner, count,
                   make_radix_pair<From, Word>{job.from, job.order.reversed, batch, pairs, elements.data()});
    radix_sort(owner, pairs, count, key_bits<value>);
    if (batch.lines > 1) {
      for_each_index(owner, count, key_by_line<Word>{pairs, static_cast<Word>(length)});
      radix_sort(owner, pairs, count, bits_for(batch.lines));
    }
    for_each_index(
        owner, batch.lines * job.keep,
        write_ranked<value, Word>{job.values, job.positions, job.keep, batch, pairs.payloads, elements.data()});
  }
}

/// Does a rank_job, whose `positions` may be null here. `values` may be where `from` reads.
template <class From>
void rank_by_radix(call& owner, const rank_job<From, ascending>& job) {
  owner.took(on_gpu ? "cub::DeviceRadixSort" : "host radix sort");
  if constexpr (sizeof(typename From::value_type) <= 4) {
    if (job.shape.cols < index{1} << 31) return rank_by_radix_words<std::uint32_t>(owner, job);
  }
  rank_by_radix_words<std::uint64_t>(owner, job);
}

}  // namespace weft::detail
